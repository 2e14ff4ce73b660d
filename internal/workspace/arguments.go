package workspace

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/launch/flags"
	"tbgo/internal/util/shellwords"
)

// Arguments returns flags, as words for a shell, that choose and draw runs as the settings do. They choose no charts.
func (s Settings) Arguments() (words []string) {
	var known Flags
	set := flags.New("", "")
	known.RegisterFilters(set)
	known.RegisterLooks(set)
	kept := s.ofRuns()
	for _, key := range slices.Sorted(maps.Keys(kept)) {
		name, value := known.flagOf[key], kept[key]
		switch {
		case name == "" || set.Set(name, value) != nil || key == "smoothing" && kept["smoothingKind"] != "":
			words = append(words, shellwords.Flag("adjust", key+"="+value))
		case flags.IsSwitch(set.Lookup(name)):
			words = append(words, "--"+name)
		default:
			words = append(words, shellwords.Flag(name, value))
		}
	}
	return words
}

// ofRuns leaves out what chooses and zooms charts, and what makes no difference to a view.
func (s Settings) ofRuns() Settings {
	kept := maps.Clone(s)
	for _, key := range []string{"view", "tagFilter", "pins", "charts", "cards", "linked", "zoom", "steps"} {
		delete(kept, key)
	}
	view := kept.View()
	for _, key := range slices.Sorted(maps.Keys(kept)) {
		value := kept[key]
		if delete(kept, key); !reflect.DeepEqual(kept.View(), view) {
			kept[key] = value
		}
	}
	return kept
}

// ViewOfRuns is the view that Arguments gives.
func (s Settings) ViewOfRuns() View { return s.ofRuns().View() }

func cardOfTag(tag string) Card {
	return Card{ID: "scalars:" + tag, Title: tag, Quantities: []metrics.Quantity{{Tag: tag}}}
}

// Argument returns what ParseCard reads: the tag of a plain card, and JSON for any other.
func (c Card) Argument() string {
	if slices.Equal(c.Quantities, cardOfTag(c.Title).Quantities) && !strings.HasPrefix(c.Title, "{") {
		return c.Title
	}
	encoded, _ := json.Marshal(c) // It holds only text.
	return string(encoded)
}

// ParseCard reads what Card.Argument wrote.
func ParseCard(argument string) (card Card, err error) {
	if !strings.HasPrefix(argument, "{") {
		return cardOfTag(argument), nil
	}
	if json.Unmarshal([]byte(argument), &card) != nil || len(card.Quantities) == 0 {
		return card, errors.New(`expected a tag, or JSON such as {"title":"Gap","quantities":[{"expression":"{val} - {train}"}]}`)
	}
	return card, nil
}
