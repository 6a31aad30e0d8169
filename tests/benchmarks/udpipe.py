"""The parser of UDPipe 1 as a program, for dependencies.py: `train MODEL TRAIN DEV`, or `parse MODEL FILE`."""

import sys
from pathlib import Path

from ufal.udpipe import InputFormat, Model, Pipeline, ProcessingError, Sentence, Sentences, Trainer


def sentences_of(path):
    reader = InputFormat.newConlluInputFormat()
    reader.setText(Path(path).read_text())
    sentences = Sentences()
    while reader.nextSentence(sentence := Sentence()):
        sentences.append(sentence)
    return sentences


def train(model, training, dev):
    error = ProcessingError()
    parts = {"tokenizer": Trainer.NONE, "tagger": Trainer.NONE, "parser": Trainer.DEFAULT}
    trained = Trainer.train("morphodita_parsito", sentences_of(training), sentences_of(dev), *parts.values(), error)
    if error.occurred():
        raise SystemExit(error.message)
    Path(model).write_bytes(trained)


def parse(model, path):
    loaded = Model.load(model)  # the pipeline does not keep it alive
    pipeline = Pipeline(loaded, "conllu", Pipeline.NONE, Pipeline.DEFAULT, "conllu")
    sys.stdout.write(pipeline.process(Path(path).read_text()))


{"train": train, "parse": parse}[sys.argv[1]](*sys.argv[2:])
