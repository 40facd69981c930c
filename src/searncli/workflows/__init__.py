"""What is done with models and labelled data, such as scoring, auditing, selecting and converting."""
