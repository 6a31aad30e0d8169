// Penn brackets, as (S (NP (DT The) (NN dog)) (VP (VBZ barks))), laid out over any number of lines.
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kSeparators = "() \t\n";

// The treebank's own files open with *x* lines; others have # or ;; comments.
bool is_treebank_remark(std::string_view text) {
  return text.starts_with('#') || text.starts_with('*') || text.starts_with(';');
}

class TreeScanner {
 public:
  explicit TreeScanner(Sentences& file) : file_(file), text_(file.bytes) {}

  void run() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (kSeparators.find(c) == std::string_view::npos) {
        take_atom();
        continue;
      }
      if (c == '(') open();
      if (c == ')') close();
      line_ += c == '\n';
      ++at_;
    }
    if (depth_ > 0)
      throw file_.error(tree_line_,
                        concat("the tree that begins here lacks ", depth_, " closing bracket(s)"));
  }

 private:
  void open() {
    if (atoms_.size() > 1) throw stray(atoms_[1]);
    if (depth_ == kDeepestTree)
      throw file_.error(tree_line_, concat("this tree is deeper than the limit, ", kDeepestTree,
                                           "; does it lack closing brackets?"));
    if (depth_++ == 0) {
      tree_start_ = at_;
      tree_line_ = line_;
    }
    atoms_.clear();
    has_children_ = false;
  }

  void close() {
    if (depth_ == 0) throw file_.error(line_, "this bracket closes nothing");
    if (!has_children_ && atoms_.size() != 2)
      throw file_.error(
          line_,
          "a bracket must hold other brackets, or a tag and a word; a bracket as a word is -LRB- or -RRB-");
    if (!has_children_ && atoms_[0] != "-NONE-") {
      file_.begin_token(file_.is_between_sentences() ? tree_line_ : line_);
      file_.cells.insert(file_.cells.end(), {atoms_[1], atoms_[0]});
    }
    atoms_.clear();
    has_children_ = true;
    if (--depth_ > 0) return;
    if (file_.is_between_sentences()) throw file_.error(tree_line_, "this tree has no words");
    file_.trees.push_back(text_.substr(tree_start_, at_ + 1 - tree_start_));
    file_.end_sentence();
  }

  void take_atom() {
    const bool remark = depth_ == 0 && is_treebank_remark(text_.substr(at_));
    const std::string_view atom =
        text_.substr(at_, text_.find_first_of(remark ? "\n" : kSeparators, at_) - at_);
    at_ += atom.size();
    if (remark) return;
    if (depth_ == 0) throw file_.error(line_, concat(quote(atom), " is outside any tree"));
    if (has_children_ || atoms_.size() == 2) throw stray(atom);
    atoms_.push_back(atom);
  }

  InputError stray(std::string_view word) const {
    return file_.error(line_,
                       concat("the word ", quote(word), " needs a bracket with its tag, as in (NN dog)"));
  }

  Sentences& file_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t depth_ = 0;
  std::size_t tree_start_ = 0;
  std::size_t tree_line_ = 0;
  std::vector<std::string_view> atoms_;  // of the innermost open bracket
  bool has_children_ = false;
};

std::size_t up_to_closed_tree(std::string_view text) {
  std::size_t length = 0;
  std::ptrdiff_t depth = 0;
  for_each_line(text, [&](std::string_view line, std::size_t /*number*/) {
    depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    if (depth <= 0) length = line.data() + line.size() + 1 - text.data();
  });
  return length;
}

// Two columns: the word and its tag. Traces are not tokens.
void read_penn(Sentences& file) {
  file.width = 2;
  TreeScanner(file).run();
}

// A sentence, too, may begin with a bracket; but in trees, most words are followed by one.
bool looks_like_penn(const Clues& clues) {
  const std::string_view text = clues.start;
  auto lines = split(head_of(text), "\n");
  std::erase_if(lines, is_treebank_remark);
  if (lines.empty() || !lines[0].starts_with('(')) return false;
  std::size_t atoms = 0;
  std::size_t brackets = 0;
  for (const std::string_view line : lines) {
    atoms += split(line, kSeparators).size();
    brackets += std::count(line.begin(), line.end(), '(');
  }
  return brackets > 1 && 2 * brackets >= atoms && head_of(text).find(')') != std::string_view::npos;
}

}  // namespace

const FormatEntry kPenn{.format = Format::penn,
                        .name = "penn",
                        .extensions = ".ptb .mrg",
                        .recognises = looks_like_penn,
                        .parse = read_penn,
                        .write = write_conll,
                        .complete_length = up_to_closed_tree};

}  // namespace bary::io
