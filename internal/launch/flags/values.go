package flags

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Strings is a flag that may repeat.
type Strings []string

func (s *Strings) String() string { return strings.Join(*s, ",") }

// Set implements flag.Value.
func (s *Strings) Set(value string) error {
	*s = append(*s, value)
	return nil
}

// Size is a number of bytes, written like 512MB or 1.5G. As in Slurm, the units are powers of 1024.
type Size int64

func (s *Size) String() string { return strconv.FormatInt(int64(*s), 10) }

// Set implements flag.Value.
func (s *Size) Set(value string) error {
	text := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(value)), "B"), "I")
	shift := 0
	for index, unit := range []string{"K", "M", "G", "T"} {
		if number, ok := strings.CutSuffix(text, unit); ok {
			text, shift = number, 10*(index+1)
			break
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	bytes := math.Ldexp(number, shift)
	if inRange := bytes >= 0 && bytes < math.MaxInt64; err != nil || !inRange {
		return errors.New("expected a size such as 512MB or 2GB")
	}
	// To Slurm a bare 512 is megabytes.
	if bytes > 0 && bytes < 1<<20 && !strings.ContainsAny(value, "BbKkMmGgTt") {
		return errors.New("that is a number of bytes; add a unit, as in 512MB")
	}
	*s = Size(bytes)
	return nil
}

func oneOf(choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, strings.ToLower(value)) {
			return errors.New("expected one of " + strings.Join(choices, ", "))
		}
		return nil
	}
}

func anything(string) error { return nil }

func wholeNumber(value string) error {
	if _, err := strconv.Atoi(value); err != nil {
		return errors.New("expected a whole number")
	}
	return nil
}
