"""Chinese medical entity recognition for spaCy."""

# The name that the ready-trained pipeline installs under.
READY_MODEL = "zh_medner_crf"
