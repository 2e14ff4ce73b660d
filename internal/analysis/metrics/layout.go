package metrics

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Layout merges every run's last custom-scalars layout: categories join by
// title, and a chart appears once. It also returns why any were left out.
func Layout(snapshot *watch.Snapshot) (*pb.Layout, []string) {
	merged := new(pb.Layout)
	var problems []string
	for _, run := range snapshot.Runs {
		s := run.Find(tfevent.CustomScalars, "custom_scalars__config__")
		if s == nil {
			continue
		}
		layout, err := lastLayout(s)
		if err != nil {
			problems = append(problems, fmt.Sprintf("The chart layout of %s cannot be read: %v.", run.Name, err))
			continue
		}
		for _, category := range layout.GetCategory() {
			at := slices.IndexFunc(merged.Category, func(c *pb.Layout_Category) bool { return c.GetTitle() == category.GetTitle() })
			if at < 0 {
				merged.Category = append(merged.Category, category)
				continue
			}
			into := merged.Category[at]
			for _, chart := range category.GetChart() {
				if !slices.ContainsFunc(into.Chart, func(c *pb.Layout_Chart) bool { return proto.Equal(c, chart) }) {
					into.Chart = append(into.Chart, chart)
				}
			}
		}
	}
	return merged, problems
}

func lastLayout(s *watch.Series) (*pb.Layout, error) {
	blobs, err := s.Blobs()
	if err != nil {
		return nil, err
	}
	value, err := blobs[len(blobs)-1].Value()
	if err != nil {
		return nil, err
	}
	layout := new(pb.Layout)
	if strings := value.GetTensor().GetStringVal(); len(strings) > 0 {
		err = proto.Unmarshal(strings[0], layout)
	}
	return layout, err
}
