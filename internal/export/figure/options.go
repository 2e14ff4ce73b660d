package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/launch/flags"
	"tbgo/internal/store/series"
	"tbgo/internal/util/shellwords"
)

// Options are the looks of a figure, as they are typed in a command or in the page. What is empty is chosen by the data.
type Options struct {
	// Width and Height are one chart's in pixels or, with a unit, the whole figure's.
	Width    string `json:"width,omitempty"`
	Height   string `json:"height,omitempty"`
	Columns  string `json:"columns,omitempty"`
	FontSize string `json:"fontSize,omitempty"`
	Title    string `json:"title,omitempty"`
	XLabel   string `json:"xLabel,omitempty"`
	YLabel   string `json:"yLabel,omitempty"`
	// XRange and YRange are "LOW,HIGH", and either end may be left out.
	XRange string `json:"xRange,omitempty"`
	YRange string `json:"yRange,omitempty"`
	// Hide lists parts, between commas.
	Hide string `json:"hide,omitempty"`
	// Legend has "NAME=TEXT" for each entry that is to read otherwise.
	Legend []string `json:"legend,omitempty"`
	// Remark ends the caption.
	Remark string `json:"-"`
}

type textOption struct {
	flag  string
	value *string
	usage string
}

func (o *Options) texts() []textOption {
	return []textOption{
		{"width", &o.Width, "make the figure this `SIZE` wide, such as 3.25in or 84mm; a bare number is each chart's pixels"},
		{"height", &o.Height, "make the figure this `SIZE` high, with its legend and caption; a bare number is each chart's pixels"},
		{"columns", &o.Columns, "put `N` charts in a row"},
		{"font_size", &o.FontSize, "set ticks and the legend in so many `POINTS` (default 7.9)"},
		{"title", &o.Title, "give a single chart this `TITLE`"},
		{"x_label", &o.XLabel, "label the x axis with `TEXT`"},
		{"y_label", &o.YLabel, "label the y axis with `TEXT`"},
		{"x_range", &o.XRange, "show x from `LOW,HIGH`; either may be left out"},
		{"y_range", &o.YRange, "show y from `LOW,HIGH`; either may be left out"},
		{"hide", &o.Hide, "leave out these `PARTS`, between commas: title, caption, legend"},
	}
}

// Register adds a flag for each option.
func (o *Options) Register(set *flags.Set) {
	for _, option := range o.texts() {
		set.StringVar(option.value, option.flag, "", option.usage)
	}
	set.Func("legend", "rename an entry of the legend by `NAME=TEXT`; may be repeated", func(value string) error {
		o.Legend = append(o.Legend, value)
		return nil
	})
}

// Arguments returns the flags that give these options, as words for a shell.
func (o *Options) Arguments() (words []string) {
	for _, option := range o.texts() {
		if *option.value != "" {
			words = append(words, shellwords.Flag(option.flag, *option.value))
		}
	}
	for _, entry := range o.Legend {
		words = append(words, shellwords.Flag("legend", entry))
	}
	return words
}

// Check reports an option that cannot be understood, before any log is read.
func (o *Options) Check() error {
	_, err := o.parse()
	return err
}

// layout is Options, understood.
type layout struct {
	*Options
	width, height  length
	columns        int
	zoom           float64
	xRange, yRange [2]*float64
	hidden         []string
}

func (l layout) shows(part string) bool { return !slices.Contains(l.hidden, part) }

func (o *Options) parse() (layout, error) {
	l := layout{Options: o, zoom: 1, hidden: strings.FieldsFunc(o.Hide, func(r rune) bool { return r == ',' || r == ' ' })}
	var problems [4]error
	l.width, problems[0] = parseLength("width", o.Width)
	l.height, problems[1] = parseLength("height", o.Height)
	l.xRange, problems[2] = parseRange("x", o.XRange)
	l.yRange, problems[3] = parseRange("y", o.YRange)
	if err := errors.Join(problems[:]...); err != nil {
		return l, err
	}
	var err error
	if l.columns, err = strconv.Atoi(o.Columns); o.Columns != "" && (err != nil || l.columns < 0) {
		return l, fmt.Errorf("the columns must be 1 or more, not %q", o.Columns)
	}
	if o.FontSize != "" {
		points, _ := strconv.ParseFloat(strings.TrimSuffix(o.FontSize, "pt"), 64)
		if inRange := points >= 4 && points <= 40; !inRange {
			return l, fmt.Errorf("the font size must be from 4 to 40 points, not %q", o.FontSize)
		}
		l.zoom = points / pointsPerPixel / fontSize
	}
	for _, part := range l.hidden {
		if !slices.Contains([]string{"title", "caption", "legend"}, part) {
			return l, fmt.Errorf("the title, caption and legend can be hidden, but not %q", part)
		}
	}
	return l, nil
}

// length is one chart's or, if it was given with a unit, the whole figure's. It is 0 if none was given.
type length struct {
	pixels float64
	whole  bool
}

func parseLength(what, text string) (length, error) {
	if text == "" || text == "0" {
		return length{}, nil
	}
	for unit, perInch := range map[string]float64{"in": 1, "mm": 25.4, "cm": 2.54, "pt": 72} {
		if digits, found := strings.CutSuffix(text, unit); found {
			value, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
			if inches := value / perInch; inches >= 1 && inches <= 50 {
				return length{inches * pixelsPerInch, true}, nil
			}
		}
	}
	if pixels, _ := strconv.Atoi(text); pixels >= 160 && pixels <= 4000 {
		return length{pixels: float64(pixels)}, nil
	}
	return length{}, fmt.Errorf("the %s must be from 1in to 50in (or so much in mm, cm or pt), or from 160 to 4000 pixels, not %q", what, text)
}

func parseRange(axis, text string) (limits [2]*float64, err error) {
	if text == "" {
		return limits, nil
	}
	ends := strings.Split(text, ",")
	understood := len(ends) == 2
	for i := 0; understood && i < 2; i++ {
		if end := strings.TrimSpace(ends[i]); end != "" {
			value, err := strconv.ParseFloat(end, 64)
			limits[i], understood = &value, err == nil && series.Finite(value)
		}
	}
	if wanted := (span{math.Inf(-1), math.Inf(1)}).limited(limits); !understood || wanted.low >= wanted.high {
		return limits, fmt.Errorf("the %s range must be LOW,HIGH with the lower number first, such as \"0,1\" or \",1\", not %q", axis, text)
	}
	return limits, nil
}
