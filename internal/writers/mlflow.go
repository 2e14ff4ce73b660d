package writers

import "regexp"

// MLflow is recognised by its formats.
var MLflow = &Writer{
	Name:         "MLflow",
	Logs:         "`mlruns`, its SQLite databases",
	Incidental:   words("mlflow_run_id"),
	UsualFolders: words("mlruns"),
	Origin:       Origin{Patch: words("tags/mlflow.source.git.diff"), Packages: words("artifacts/requirements.txt artifacts/model/requirements.txt")},
	GivenFolder:  regexp.MustCompile(`^(mlruns|[0-9a-f]{32})$`),
	Samples:      Samples{Folders: words("mlruns 0123456789abcdef0123456789abcdef")},
}

// StatesSuccessAfterCrash is true of MLflow, which ends an open run as finished whenever Python exits.
func StatesSuccessAfterCrash(tracker string) bool { return tracker == MLflow.Name }
