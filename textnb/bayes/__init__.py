"""The maths of multinomial naive Bayes. Nothing here does I/O."""
