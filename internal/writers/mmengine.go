package writers

import "regexp"

// MMEngine trains for OpenMMLab's libraries.
var MMEngine = &Writer{
	Name:     "mmengine",
	Logs:     "`scalars.json`, event files",
	Signs:    []Sign{{Tags: words("coco/bbox_mAP")}, {Tags: words("aAcc mIoU")}, {Tags: words("accuracy/top1 data_time")}, {Tags: words("base_lr data_time")}},
	Monitors: []Monitor{{Name: regexp.MustCompile(`checkpoint[./]save_best$`), GoalKey: "rule", Prefixes: []string{""}}},
	Objectives: []Objective{
		highest(true, "coco/segm_mAP"), highest(true, "coco/bbox_mAP"), highest(true, "coco/AP"), highest(true, "pascal_voc/mAP"), highest(true, "mIoU"),
		highest(true, "accuracy/top1 acc/top1"),
	},
	UsualFolders: words("work_dirs"),
	Samples:      Samples{Runs: []Sign{{Tags: words("lr data_time loss loss_cls coco/bbox_mAP coco/bbox_mAP_50")}}},
}
