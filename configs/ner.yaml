# Named entities, with two templates added to the task's own.
task: ner
data:
  train: ../data/samples/ner/train.txt
  dev: ../data/samples/ner/dev.txt
# These templates keep `space: word`, which every method has. Add `space: span` to use them with spans.
features:
  patterns:
    honorific: '^(?:Mr|Ms|Mrs|Dr|Professor)\.?$'
  extend:
    - [w-1.honorific, w.case]
    - [w-1.label, w.honorific]
