"""UAS and LAS as the CoNLL 2018 shared task defines them, for two CoNLL-U texts with the same words."""


def words_of(text):
    """The head and the universal relation of each word. Ranges and empty nodes are not words."""
    rows = [line.split("\t") for line in text.splitlines()]
    return [(row[6], row[7].partition(":")[0]) for row in rows if row[0].isdigit()]


def attachment_scores(system, gold):
    pairs = list(zip(words_of(system), words_of(gold), strict=True))
    attached = sum(found[0] == true[0] for found, true in pairs)
    labelled = sum(found == true for found, true in pairs)
    return attached / len(pairs), labelled / len(pairs)
