#include "io/text/text_file.hpp"

#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>

#include "io/data_directory.hpp"
#include "io/limits.hpp"

namespace mscsim {
namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding), iconv_close);
  std::string text;
  std::array<char, 65536> chunk{};
  char* in = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    char* out = chunk.data();
    std::size_t room = chunk.size();
    const bool failed = iconv(converter.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1);
    if (failed && errno != E2BIG) return std::nullopt;
    text.append(chunk.data(), out);
  }
  return text;
}

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && (text[i + 1] == '\n' || (text[i + 1] == '\r' && text[i + 2] == '\n'))) continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string read_text_file(const std::string& path) {
  const OpenFile file(std::fopen(path.c_str(), "rb"), std::fclose);
  const Location where = Location::in(path);
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (const std::size_t size = file ? std::fread(chunk.data(), 1, chunk.size(), file.get()) : 0) {
    limits::file_bytes.check(bytes.size() + size, where);
    bytes.append(chunk.data(), size);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError(where, std::string("cannot read it: ") + std::strerror(errno) + "; check the path");
  }
  return decode_text(std::move(bytes), path);
}

std::string decode_text(std::string bytes, const std::string& name) {
  if (std::any_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) != 0; })) {
    const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    auto text = to_utf8(bytes, wide ? "UTF-16" : "UTF-8");
    if (!text && !wide) text = to_utf8(bytes, "WINDOWS-1252");
    bytes = text ? std::move(*text) : std::string(1, '\0');
  }
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(Location::in(name), "this is not a text file; unpack or export it, and save it as UTF-8");
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (bytes.ends_with('\x1A')) bytes.pop_back();
  unify_line_ends(bytes);
  return bytes;
}

void write_text_file(const std::string& path, std::string_view text) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  const bool replace = !exists(status) || is_regular_file(status);  // Links, pipes and devices are written through.
  const std::string draft = replace ? path + "." + std::to_string(getpid()) + ".part" : path;
  OpenFile file(std::fopen(draft.c_str(), "wb"), std::fclose);
  if (file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() && std::fclose(file.release()) == 0 &&
      (!replace || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return;
  }
  const std::string cause = std::strerror(errno);
  if (replace) std::filesystem::remove(draft, ignored);
  throw std::runtime_error("cannot write " + path + ": " + cause);
}

std::string resolve_path(const std::string& folder, std::string_view path) {
  constexpr std::string_view bundled = "bundled:";
  if (path.starts_with(bundled)) return data_directory() + "/" + std::string(path.substr(bundled.size()));
  std::string written(path);
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::path(folder) / written, ignored)) {
    std::replace(written.begin(), written.end(), '\\', '/');
  }
  return (std::filesystem::path(folder) / written).string();
}

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path().string(); }

std::string stem_of(const std::string& path) { return std::filesystem::path(path).stem().string(); }

std::string absolute_path(const std::string& path) {
  std::error_code failed;
  const auto resolved = std::filesystem::canonical(path, failed);
  return failed ? path : resolved.string();
}

}  // namespace mscsim
