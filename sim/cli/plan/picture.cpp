#include <cstdio>

#include "cli/plan/views.hpp"
#include "io/text/text_file.hpp"
#include "study/program.hpp"

namespace mscsim {
namespace {

std::string laid_out(const std::string& graph, const std::string& format) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> input(std::tmpfile(), std::fclose);
  if (!input || std::fputs(graph.c_str(), input.get()) < 0 || std::fflush(input.get()) != 0) {
    throw std::runtime_error("cannot write a temporary file for Graphviz");
  }
  ProgramResult dot = run_program({"dot", "-T" + format, "/dev/fd/" + std::to_string(fileno(input.get()))});
  if (dot.status == no_such_program) {
    throw std::runtime_error("cannot run 'dot'; install the package graphviz, or ask for a .dot file");
  }
  if (dot.status != 0) throw std::runtime_error("Graphviz could not draw the plan: " + dot.errors);
  return std::move(dot.output);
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
