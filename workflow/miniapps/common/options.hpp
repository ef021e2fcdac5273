// Command lines of the form `--name value` or `--name=value`.
#pragma once

#include <string>
#include <vector>

#include "common/portable.hpp"

namespace bench {

struct Option {
  std::string name, value, help;
};

class Options {
 public:
  // Each declared option starts with its default as its value.
  Options(std::vector<Option> declared, const std::vector<std::string>& arguments);

  bool wants_help() const { return wants_help_; }
  const std::vector<Option>& all() const { return options_; }
  const std::string& text(const std::string& name) const;
  Index integer(const std::string& name, Index least, Index most) const;
  double number(const std::string& name, double least, double most) const;
  const std::string& choice(const std::string& name, const std::vector<std::string>& allowed) const;

 private:
  size_t position(const std::string& name) const;

  std::vector<Option> options_;
  bool wants_help_ = false;
};

}  // namespace bench
