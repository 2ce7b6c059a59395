title: "medner-spacy"
description: >
  From an offset-annotated corpus to an installed `zh_medner_crf`.
  To change a variable, name the folder too: `spacy project run all . --vars.corpus my_notes/`

vars:
  # A file, folder or zip in any format that `medner convert` reads.
  corpus: "assets/sample.jsonl"
  # Renames labels: a JSON file, or pairs such as 身体部位=BODY,治疗=TREATMENT.
  label_map: ""
  split: "80/10/10"
  # The folder with train.spacy, dev.spacy and test.spacy.
  data: "corpus/converted"
  # The pipeline to fine-tune, if the config is bilstm_crf. "" trains from scratch.
  base: "packages/zh_medner_crf/zh_medner_crf"
  # For a corpus with label names of its own: "keep" keeps the base's labels beside them.
  base_labels: "auto"
  # The name of a file in configs/.
  config: "bilstm_crf"
  # auto takes a CUDA GPU if there is one. Others: cpu, cuda, mps.
  device: "auto"
  # Config overrides, such as "training.dropout=0.3 system.seed=1".
  overrides: ""
  version: "0.1.0"
  # For `compare`: the configs to train.
  compare: "crf bilstm bilstm_crf"
  # For `distil`: raw notes, and a pipeline to tag them. With none, an ensemble is trained.
  raw_notes: "corpus/raw"
  teacher: ""
  # For `vectors`: text files to learn from, and whether to learn characters or words.
  raw_text: "corpus/converted/train.spacy"
  vector_unit: "characters"
  # A word2vec file for the bigru configs, such as training/vectors.txt.
  vectors: ""
  # For `public`: a corpus's name. For `release` too: a folder that already holds the files.
  public: "cmedqaner"
  public_folder: ""

directories: ["corpus", "training", "metrics"]

workflows:
  all: [convert, train, evaluate, package, install, visualise]
  model: [train, evaluate, package, install, visualise]
  compare: [convert, train-each]
  distil: [convert, train-distilled, evaluate, package, install, visualise]
  release:
    [release-teacher, release-teach, release-starter, release-train, release-pack, release-score]

commands:
  - name: convert
    help: "Check the corpus's offsets, and split it into train, dev and test."
    script:
      - >-
        python -m scripts.step medner_spacy convert "${vars.corpus}" -o corpus/converted
        --split "${vars.split}" --label-map "${vars.label_map}"
    # A label map can be a file, whose changes weasel would not see.
    no_skip: true

  - name: public
    help: "Fetch and verify a public corpus, and write its benchmark split to corpus/NAME."
    script:
      - >-
        python -m scripts.step scripts.public_corpora "${vars.public}" -o "corpus/${vars.public}"
        --from "${vars.public_folder}"

  - name: tables
    help: "Fetch and verify the national tables of diagnoses and operations."
    script:
      - python -m scripts.step scripts.national_tables --from "${vars.public_folder}"

  - name: vectors
    help: "Train word2vec vectors on raw text."
    script:
      - >-
        python -m scripts.step medner_spacy vectors "${vars.raw_text}" -o training/vectors.txt
        --unit "${vars.vector_unit}"
    deps: ["${vars.raw_text}"]
    outputs: ["training/vectors.txt"]

  - name: train
    help: "Fine-tune or train a model, on a GPU if there is one."
    script:
      - >-
        python -m scripts.step medner_spacy train "${vars.data}/train.spacy" "${vars.data}/dev.spacy"
        -o training --config "configs/${vars.config}.cfg" --device "${vars.device}"
        --default-base "${vars.base}" --base-labels "${vars.base_labels}"
        --vectors "${vars.vectors}" ${vars.overrides}
    deps: ["${vars.data}/train.spacy", "${vars.data}/dev.spacy", "configs/${vars.config}.cfg"]
    outputs: ["training/model-best"]

  - name: train-distilled
    help: "Let teachers tag raw notes, and train on those and on the corpus."
    script:
      - >-
        python -m scripts.step medner_spacy distil "${vars.data}/train.spacy" "${vars.data}/dev.spacy"
        --raw "${vars.raw_notes}" --teacher "${vars.teacher}"
        -o training --config "configs/${vars.config}.cfg" --device "${vars.device}"
        --default-base "${vars.base}" --base-labels "${vars.base_labels}" ${vars.overrides}
    no_skip: true

  - name: evaluate
    help: "Score the model on the test split, and write metrics/report.html."
    script:
      - >-
        python -m scripts.step medner_spacy evaluate training/model-best "${vars.data}/test.spacy"
        -o metrics --train "${vars.data}/train.spacy"
    deps: ["training/model-best", "${vars.data}/test.spacy"]
    outputs: ["metrics/metrics.json", "metrics/report.html", "metrics/mistakes.csv"]

  - name: package
    help: "Build the wheels of the model and of the library."
    script:
      - python -m scripts.step medner_spacy package training/model-best -o packages/dist --version "${vars.version}"
    no_skip: true

  - name: install
    help: "Install zh_medner_crf into this environment."
    script:
      - >-
        python -m scripts.step pip install --quiet --no-index --no-deps --force-reinstall
        "packages/dist/zh_medner_crf-${vars.version}-py3-none-any.whl"
    no_skip: true

  - name: visualise
    help: "Draw the installed model's entities in metrics/entities.html."
    script:
      - python -m scripts.step medner_spacy visualise zh_medner_crf "${vars.data}/test.spacy" -o metrics/entities.html
    no_skip: true

  - name: train-each
    help: "Train and score several configs, and draw them in metrics/compare/compare.html."
    script:
      - >-
        python -m scripts.step scripts.train_each "${vars.data}" ${vars.compare} --device "${vars.device}"
        "--overrides=${vars.overrides}"
    no_skip: true

  - name: release-teacher
    help: "Train the transformer teacher on the labelled texts."
    script:
      - python -m scripts.step scripts.release.teacher --from "${vars.public_folder}"
    deps: ["assets/sample.jsonl", "assets/labelled", "assets/vocabulary.tsv"]
    outputs: ["training/release-work/teacher/model-best", "training/release-work/first-starter.npz"]

  - name: release-teach
    help: "Let the teacher tag the open texts."
    script:
      - python -m scripts.step scripts.release.teach --from "${vars.public_folder}"
    deps: ["training/release-work/teacher/model-best"]
    outputs: ["training/release-work/taught.spacy"]

  - name: release-starter
    help: "Pretrain the default encoder on those and on the labelled texts."
    script:
      - python -m scripts.step scripts.release.starter --from "${vars.public_folder}"
    deps: ["training/release-work/taught.spacy", "assets/vocabulary.tsv", "scripts/release/starter.py"]
    outputs: ["assets/starter.npz"]

  - name: release-train
    help: "Train the ready-trained model's recogniser from the new starter."
    script:
      - python -m scripts.step scripts.release.student --from "${vars.public_folder}"
    deps: ["assets/starter.npz", "assets/hard_cases", "scripts/release/student.py"]
    outputs: ["training/release-work/student"]

  - name: release-pack
    help: "Add the other components, and save the ready-trained pipeline in training/release."
    script:
      - python -m scripts.step scripts.release.pack
    no_skip: true

  - name: release-score
    help: "Score training/release on unseen corpora and on the sample's test part."
    script:
      - python -m scripts.step benchmarks.unseen training/release --from "${vars.public_folder}"
      - python -m scripts.step benchmarks.ready_trained training/release --from "${vars.public_folder}"
    no_skip: true
