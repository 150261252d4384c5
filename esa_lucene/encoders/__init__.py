"""The optional encoder: a pretrained model that gives vectors to texts and to their words."""
