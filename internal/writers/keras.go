package writers

import "regexp"

// Keras writes through its TensorBoard callback.
var Keras = &Writer{
	Name:          "Keras",
	Logs:          "Event files, CSV",
	Signs:         []Sign{{Tags: words("epoch_loss")}},
	StopsSilently: true,
	Subfolders:    words("train validation"),
	// It logs epochs from 0, and names checkpoints by epochs from 1.
	Checkpoints: []CheckpointName{
		{Pattern: regexp.MustCompile(`(?i)^(?:.*epochs?[=_-]?|(?:[a-z]+[_.-])+)(\d{1,4})(?:[_.-].*)?\.(?:h5|hdf5|keras)$`), IsEpoch: true, Offset: -1, Anywhere: true},
		{Pattern: regexp.MustCompile(`(?i)^(?:.*epochs?[=_-]?|(?:[a-z]+[_.-])+)(\d{1,4})(?:[_.-].*)?\.index$`), IsEpoch: true, Offset: -1},
	},
	Samples: Samples{Checkpoints: words("weights.05-0.31.hdf5 model_epoch_07.keras cp-0005.ckpt.index"), Runs: []Sign{{Tags: words("epoch_loss epoch_accuracy epoch_learning_rate")}}},
}
