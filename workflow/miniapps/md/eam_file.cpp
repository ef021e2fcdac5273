// The DYNAMO formats, as the manual of LAMMPS describes them under `pair_style eam`.
//
//   funcfl: a comment; the element; the grids; then F, Z and density, where r phi = 27.2 * 0.529
//   Z^2. setfl:  three comments; the elements' names; the grids; the element; then F, density and r
//   phi.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>

#include "common/errors.hpp"
#include "md/eam_table.hpp"

namespace bench::md {
namespace {

using Words = std::vector<std::string>;

// NaN unless it is a finite number. Fortran may write its exponent with a D.
double number_in(std::string word) {
  std::replace_if(word.begin(), word.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  char* end;
  const double value = std::strtod(word.c_str(), &end);
  return *end || !std::isfinite(value) ? NAN : value;
}

class Reader {
 public:
  Reader(const std::string& text, const std::string& file_name) : file_name_(file_name) {
    std::istringstream all(text);
    for (std::string line; std::getline(all, line);) {
      std::istringstream words(line.substr(0, line.find('#')));
      lines_.emplace_back(std::istream_iterator<std::string>(words),
                          std::istream_iterator<std::string>());
    }
  }

  // Only in setfl does the fourth line hold a count and then a name.
  bool is_setfl() const {
    return lines_.size() > 3 && lines_[3].size() > 1 && !std::isnan(number_in(lines_[3][0])) &&
           std::isalpha(static_cast<unsigned char>(lines_[3][1][0])) && lines_[3][0].size() < 3;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw Refusal(file_name_ + ", line " + std::to_string(line_ + 1) + ": " + problem);
  }

  const Words& header(size_t line, size_t least_words, const std::string& content) {
    line_ = line;
    if (line >= lines_.size() || lines_[line].size() < least_words) {
      refuse("a funcfl or setfl file has " + content + " here");
    }
    word_ = lines_[line].size();
    return lines_[line];
  }

  double positive(const std::string& word, const std::string& what) const {
    if (!(number_in(word) > 0)) refuse(what + " is '" + word + "', and must be a number above 0");
    return number_in(word);
  }

  size_t count(const std::string& word, const std::string& what) const {
    const double value = positive(word, what);
    if (value != std::floor(value) || value < 5 || value > 1e6) {
      refuse(what + " is '" + word + "', and must be a whole number from 5 to 1000000");
    }
    return static_cast<size_t>(value);
  }

  std::vector<double> values(size_t count, const std::string& what) {
    std::vector<double> found;
    while (found.size() < count) {
      if (!has_more()) {
        refuse("the file ends after " + std::to_string(found.size()) + " of the " +
               std::to_string(count) + " values of " + what);
      }
      const std::string& word = lines_[line_][word_++];
      found.push_back(number_in(word));
      if (std::isnan(found.back()))
        refuse("'" + word.substr(0, 40) + "' in " + what + " is no number");
    }
    return found;
  }

  bool has_more() {
    while (word_ == lines_[line_].size() && line_ + 1 < lines_.size()) ++line_, word_ = 0;
    return word_ < lines_[line_].size();
  }

 private:
  std::string file_name_;
  std::vector<Words> lines_;
  size_t line_ = 0, word_ = 0;
};

void read_element(Reader& reader, size_t line, EamTable& table) {
  const Words& words = reader.header(line, 3, "the atomic number, mass and lattice constant");
  table.atomic_number =
      static_cast<int>(std::fmin(reader.positive(words[0], "the atomic number"), 999));
  table.mass = reader.positive(words[1], "the mass");
  table.lattice_constant = reader.positive(words[2], "the lattice constant");
  if (words.size() > 3 && std::tolower(static_cast<unsigned char>(words[3][0])) != 'f') {
    reader.refuse("the lattice is '" + words[3] + "', and md makes only fcc crystals");
  }
}

// Returns the numbers of densities and of distances.
std::pair<size_t, size_t> read_grids(Reader& reader, size_t line, EamTable& table) {
  const Words& words = reader.header(line, 5, "Nrho, drho, Nr, dr and the cutoff");
  const size_t densities = reader.count(words[0], "Nrho"), distances = reader.count(words[2], "Nr");
  table.density_step = reader.positive(words[1], "drho");
  table.distance_step = reader.positive(words[3], "dr");
  table.cutoff = reader.positive(words[4], "the cutoff");
  if (table.cutoff > (distances + 1) * table.distance_step) {
    reader.refuse("the cutoff, " + words[4] + ", lies past the end of the tables");
  }
  return {densities, distances};
}

// Atoms must feel their nearest neighbours, and not many thousands.
void check_range(const Reader& reader, const EamTable& table) {
  const double cells = table.cutoff / table.lattice_constant;
  if (cells > std::sqrt(0.5) && cells <= 5) return;
  std::ostringstream problem;
  problem << "the cutoff, " << table.cutoff << ", must be 0.71 to 5 times the lattice constant, "
          << table.lattice_constant;
  reader.refuse(problem.str());
}

}  // namespace

EamTable parse_eam(const std::string& text, const std::string& file_name) {
  Reader reader(text, file_name);
  EamTable table;
  if (reader.is_setfl()) {
    const Words& names = reader.header(3, 2, "the number of elements and their names");
    if (names[0] != "1") reader.refuse("it has " + names[0] + " elements, and md takes only one");
    table.element = names[1];
    const auto [densities, distances] = read_grids(reader, 4, table);
    read_element(reader, 5, table);
    check_range(reader, table);
    table.embedding = reader.values(densities, "the embedding function");
    table.density = reader.values(distances, "the density");
    table.r_times_phi = reader.values(distances, "the pair potential");
  } else {
    read_element(reader, 1, table);
    table.element = "Z" + std::to_string(table.atomic_number);
    const auto [densities, distances] = read_grids(reader, 2, table);
    check_range(reader, table);
    table.embedding = reader.values(densities, "the embedding function");
    table.r_times_phi = reader.values(distances, "the effective charge");
    for (double& value : table.r_times_phi) value *= 27.2 * 0.529 * value;
    table.density = reader.values(distances, "the density");
  }
  if (reader.has_more()) reader.refuse("there are more values than Nrho and Nr announce");
  return table;
}

EamTable load_eam(const std::string& source) {
  if (source == "sutton-chen") return sutton_chen_copper();
  std::ifstream file(source, std::ios::binary);
  std::string text;
  for (char block[4096]; file && text.size() <= 64 << 20;) {
    text.append(block, file.read(block, sizeof block).gcount());
  }
  if (text.empty()) throw Refusal("the potential file " + source + " is empty or cannot be read");
  if (!file.eof()) throw Refusal("the potential file " + source + " is over 64 MiB");
  return parse_eam(text, source);
}

void write_setfl(const EamTable& table, std::ostream& out) {
  out << "UNITS: metal\nAn embedded-atom potential, as the md mini-app of benchsweep runs it\n\n"
      << std::setprecision(17) << "1 " << table.element << '\n'
      << table.embedding.size() << ' ' << table.density_step << ' ' << table.density.size() << ' '
      << table.distance_step << ' ' << table.cutoff << '\n'
      << table.atomic_number << ' ' << table.mass << ' ' << table.lattice_constant << " fcc\n";
  for (const auto* values : {&table.embedding, &table.density, &table.r_times_phi}) {
    for (const double value : *values) out << value << '\n';
  }
}

}  // namespace bench::md
