# Other people's figures, and what `examples/results_page.py` says of each benchmark.
# The paper's figures are from the saved outputs of its notebooks (github.com/fusion-jena/BiodivBERT, commit b52db72).

# Each gets a row, whether it was run or not.
models:
  [majority, wordlist, bilstm, sentence-transformers/all-MiniLM-L6-v2, biodivbert-lm, biodivbert,
   google-bert/bert-base-cased, dmis-lab/biobert-v1.1, paper-abs, paper-abs-full]
pretraining: {before: sentence-transformers/all-MiniLM-L6-v2, after: biodivbert-lm}

goals:
  - {benchmark: "biodivner:bio", metric: paper_f1, goal: 0.88, known: "0.87"}
  - {benchmark: "biodivner:bio", metric: f1, goal: 0.78, known: "0.741"}
  - {benchmark: "copious:bio", metric: f1, goal: 0.78, known: "0.746"}
  - {benchmark: "biodivre:binary", metric: macro_f1, goal: 0.81, known: "0.80"}
  - {benchmark: "biodivre:grouped", metric: macro_f1, goal: 0.03, above: google-bert/bert-base-cased (paper), known: none}
  - {benchmark: "species800:bio", metric: f1, goal: 0.77, known: "0.766"}

paper_models: [BiLSTM, BERT, BioBERT, +Abs, +Abs+Full]
benchmarks:
  biodivner:bio:
    title: BiodivNER
    paper: ["0.53", "0.84", "0.86", "0.86", "0.87"]
    notes:
      - The split is the paper's, so the paper's metric compares.
      - 81% of the test mentions are also train mentions, which is why a word list does so well.
      - One test row of 2,047 words holds 320 of the 1,406 entities. It widens every interval.
      - >-
        One rerun of the authors' recipe with bert-base-cased, outside this tool, gave 0.845 in the paper's metric and
        0.741 entity F1.
  copious:bio:
    title: COPIOUS
    paper: ["0.63", null, null, null, null]
    notes:
      - >-
        **Only roughly comparable.** The pages are split as in the paper, but the authors split words on white space
        and flattened the nested spans in their own way.
      - Nguyen et al. (2019) give 0.746 for a BiLSTM and 0.819 for the agreement of their annotators, on their own spans.
      - >-
        For taxa alone, the notebooks of nleguillarme/snr_tools_and_methods give 0.752 for TaxoNERD, 0.367 for
        TaxonFinder, 0.201 for the LINNAEUS tagger and 0.186 for gnfinder.
  qemp:bio:
    title: QEMP
    paper: ["0.65", "0.81", "0.83", "0.86", "0.79"]
    notes:
      - "**Not comparable.** The authors' split is not available. Ours is by document, so its test text is unseen."
  species800:bio:
    title: Species-800
    paper: ["0.16", "0.81", "0.80", "0.81", "0.81"]
    notes:
      - >-
        **The paper's figures are not comparable.** The test split is the same, but on this benchmark the authors
        score `B` and `I` as two classes, and our "paper's metric" merges them.
      - "Entity F1 compares with copies of the BioBERT and SciFive tables: BERT 0.716, BioBERT 0.753, SciFive 0.766."
  linnaeus:bio:
    title: LINNAEUS
    paper: ["0.34", null, null, null, null]
    notes:
      - "**The paper's figure is not comparable.** Its reader kept 929 of the 1,433 test entities."
      - "Entity F1 compares with a copy of the BioBERT table: BERT 0.876, BioBERT 0.898."
  biodivre:binary:
    title: BiodivRE, binary
    paper: [0.68 (0.58), 0.80 (0.75), 0.80 (0.76), 0.79 (0.73), 0.77 (0.70)]
    notes:
      - >-
        The split is the paper's. It leaks: 359 of the 400 test rows come from a sentence that also gives train rows,
        so no score on it measures unseen text.
      - >-
        Three like runs of all-MiniLM-L6-v2 lie within 0.03 on validation and range from 0.756 to 0.806 on test. The
        highest is not the one that validation chose.
  biodivre:grouped:
    title: BiodivRE, four classes, grouped
    notes:
      - No sentence gives rows to two splits. Nothing is published on this split.
      - The validation split has 23 `influence` rows and the test split 39. They decide a quarter of macro F1.
      - >-
        **Not comparable:** the notebooks of shannentan22/BiodiViz give macro F1 of 0.679 for BiodivBERT, 0.689 for BERT
        and 0.702 for MPNet, on the published four-class split, which leaks as the binary one does.
  gad:paper:
    title: GAD
    paper: [0.66 (0.68), 0.77 (0.78), 0.81 (0.82), 0.77 (0.78), 0.78 (0.79)]
    notes:
      - The split is the paper's.
      - >-
        A copy of the BioBERT table gives positive F1 of 0.793 for BERT and 0.816 for BioBERT. Those are means of ten
        folds, so they compare with `gad:folds` only.
  euadr:paper:
    title: EU-ADR
    paper: [0.70 (0.87), 0.74 (0.90), 0.54 (0.85), 0.79 (0.92), 0.79 (0.92)]
    notes:
      - The split is the paper's. It has 35 test rows, too few to rank models.
      - The paper's recipe warms up for 500 steps and this set gives it 90, so its rate never reaches a fifth of the peak.
      - >-
        A copy of the BioBERT table gives positive F1 of 0.846 for BERT and 0.865 for BioBERT. Those are means of ten
        folds, so they compare with `euadr:folds` only.
  biorelex:binary:
    title: BioRelEx
    paper: [0.74 (0.97), 0.86 (0.99), 0.75 (0.98), 0.79 (0.98), 0.77 (0.98)]
    notes:
      - "**Not comparable.** The authors' split is not available. Ours is by paper."
      - Nearly every row is positive, so positive F1 says little; see the majority baseline.
