package writers

import "regexp"

// WandB is the client of Weights & Biases. Its format recognises it.
var WandB = &Writer{
	Name:         "W&B",
	Logs:         "`run-ID.wandb`",
	Incidental:   words("wandb_run_id wandb_id sweep_id"),
	UsualFolders: words("wandb"),
	Origin: Origin{
		Patch: words("files/diff.patch"), Packages: words("files/requirements.txt"), Machine: words("files/wandb-metadata.json"),
		GPU: "gpu", GPUCount: "gpu_count", CUDA: "cudaVersion", Python: "python",
	},
	// A sweep's configuration may lie above its runs.
	Monitors: []Monitor{{Name: regexp.MustCompile(`(^|[./])metric[./]name$`), GoalKey: "goal", Prefixes: []string{""}}},
	// A run that has no name gets two words and a number.
	GivenFolder: regexp.MustCompile(`^(wandb|(offline-)?run-\d{8}_\d{6}-\w+|[a-z]{3,}-([a-z]{3,}|sweep)-\d{1,4})$`),
	Samples:     Samples{Folders: words("offline-run-20260105_100000-abcd1234 dulcet-sun-3")},
}

// WandBService is the process that writes the .wandb file for a training.
var WandBService = &Launcher{
	Name:     "W&B's service",
	Child:    regexp.MustCompile(`^(\S*/)?wandb-(core|service)\b|^\S+ -m wandb service `),
	Commands: []string{"/env/wandb/bin/wandb-core --port-filename /tmp/port.txt --pid 812", "python -m wandb service --pid 812"},
}
