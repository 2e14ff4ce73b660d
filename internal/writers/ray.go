package writers

import "regexp"

// Ray is Ray Tune, with RLlib.
var Ray = &Writer{
	Name:        "Ray Tune",
	Logs:        "`progress.csv`, `result.json`, event files",
	Signs:       []Sign{{Tags: words("time_this_iter_s")}, {Tags: words("ray/tune/time_this_iter_s")}},
	StepColumns: words("timesteps_total training_iteration"),
	Objectives: []Objective{
		highest(false, "episode_reward_mean ray/tune/episode_reward_mean env_runners/episode_return_mean ray/tune/env_runners/episode_return_mean"),
	},
	Incidental: words("pid trial_id experiment_id experiment_tag hostname"),
	// A trial's folder rounds values and shortens keys; its params.json has them whole.
	GivenFolder:    regexp.MustCompile(`^.*_\d+_[^=]+=.*_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d\w*$`),
	RoundsInFolder: true,
	UsualFolders:   words("ray_results"),
	Samples: Samples{
		Runs:    []Sign{{Tags: words("ray/tune/loss ray/tune/time_this_iter_s")}},
		Folders: words("train_4f1c2_00001_1_lr=0.0100_2026-01-05_10-00-00"),
	},
}
