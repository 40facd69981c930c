# Dependency parsing. The model gets taggers too, so plain text goes in and trees come out.
task: dep
data:
  train: ../data/samples/treebank/train.conllu
  dev: ../data/samples/treebank/dev.conllu
space: auto  # or arc-hybrid, or shift-reduce
tags: predicted  # or given, where the input will have tags as good as the treebank's
