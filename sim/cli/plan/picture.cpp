#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "cli/plan/views.hpp"
#include "io/text/text_file.hpp"
#include "model/error.hpp"

namespace mscsim {
namespace {

using ScratchFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string laid_out(const std::string& graph, const std::string& format) {
  const ScratchFile input(std::tmpfile(), std::fclose);
  const ScratchFile output(std::tmpfile(), std::fclose);
  if (!input || !output || std::fputs(graph.c_str(), input.get()) < 0) {
    throw std::runtime_error("cannot write a temporary file for Graphviz");
  }
  std::rewind(input.get());

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, fileno(output.get()), STDOUT_FILENO);
  std::string program = "dot";
  std::string flag = "-T" + format;
  const std::array<char*, 3> words{program.data(), flag.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, "dot", &streams, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (failure != 0) throw std::runtime_error("cannot run 'dot'; install the package graphviz, or ask for a .dot file");
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw std::runtime_error("Graphviz could not draw the plan");

  std::string picture(lseek(fileno(output.get()), 0, SEEK_END), '\0');
  std::rewind(output.get());
  picture.resize(std::fread(picture.data(), 1, picture.size(), output.get()));
  return picture;
}

}  // namespace

std::string picture_format(const std::string& path) {
  for (std::string format : {"svg", "png", "pdf", "dot"}) {
    if (lower_case(path).ends_with("." + format)) return format;
  }
  throw InputError(Location::in(path), "a picture's name must end in .svg, .png, .pdf or .dot");
}

void write_picture(const std::string& graph, const std::string& path) {
  const std::string format = picture_format(path);
  write_text_file(path, format == "dot" ? graph : laid_out(graph, format));
}

}  // namespace mscsim
