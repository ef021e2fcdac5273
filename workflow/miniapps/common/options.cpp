#include "common/options.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "common/errors.hpp"

namespace bench {
namespace {

// NaN unless all of the text is a number.
double parse(const std::string& text) {
  char* end;
  const double value = std::strtod(text.c_str(), &end);
  return text.empty() || *end ? NAN : value;
}

}  // namespace

Options::Options(std::vector<Option> declared, const std::vector<std::string>& arguments)
    : options_(std::move(declared)) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (argument == "--help" || argument == "-h") {
      wants_help_ = true;
      return;
    }
    if (argument.rfind("--", 0) != 0) {
      throw Refusal("unexpected argument '" + argument + "'; see --help");
    }
    const size_t equals = argument.find('=');
    Option& option = options_[position(argument.substr(0, equals).substr(2))];
    if (equals != std::string::npos) {
      option.value = argument.substr(equals + 1);
    } else if (++i < arguments.size()) {
      option.value = arguments[i];
    } else {
      throw Refusal(argument + " needs a value");
    }
  }
}

size_t Options::position(const std::string& name) const {
  for (size_t i = 0; i < options_.size(); ++i) {
    if (options_[i].name == name) return i;
  }
  throw Refusal("unknown option --" + name + "; see --help");
}

const std::string& Options::text(const std::string& name) const {
  return options_[position(name)].value;
}

Index Options::integer(const std::string& name, Index least, Index most) const {
  const std::string& given = text(name);
  const double value = parse(given);  // Takes 1e6 too.
  if (value != std::floor(value) || value < least || value > most) {
    throw Refusal("--" + name + " is '" + given + "'; give a whole number from " +
                  std::to_string(least) + " to " + std::to_string(most));
  }
  return static_cast<Index>(value);
}

double Options::number(const std::string& name, double least, double most) const {
  const double value = parse(text(name));
  if (!(value >= least && value <= most)) {
    std::ostringstream message;
    message << "--" << name << " is '" << text(name) << "'; give a number from " << least << " to "
            << most;
    throw Refusal(message.str());
  }
  return value;
}

const std::string& Options::choice(const std::string& name,
                                   const std::vector<std::string>& allowed) const {
  const std::string& given = text(name);
  if (std::find(allowed.begin(), allowed.end(), given) != allowed.end()) return given;
  std::string message = "--" + name + " is '" + given + "'; give one of:";
  for (const auto& each : allowed) message += " " + each;
  throw Refusal(message);
}

}  // namespace bench
