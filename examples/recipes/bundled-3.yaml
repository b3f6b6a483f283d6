# The third stage of the bundled model, for examples/bundled/train.py.
model_name_or_path: runs/bundled/second-stage
dataset_name: contexts
relation_dataset_name: biodivre
relation_dataset_config_name: grouped
output_dir: runs/bundled/biodivbert
license: apache-2.0

num_train_epochs: 1
per_device_train_batch_size: 32
learning_rate: 2.0e-4
relation_learning_rate: 3.0e-4
warmup_steps: 0.05
adam_beta2: 0.98
mlm_probability: 0.03
eval_strategy: no
save_strategy: steps
save_steps: 300
logging_steps: 100
seed: 3
