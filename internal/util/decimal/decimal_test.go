package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func compare(t *testing.T, text string) {
	want, err := strconv.ParseFloat(text, 64)
	if got, ok := Parse([]byte(text)); ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q gives %v, %v; want %v, %v", text, got, ok, want, err)
	}
}

func TestEveryBitIsAsInStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		number := random.NormFloat64() * math.Pow(10, float64(random.IntN(40)-20))
		compare(t, strconv.FormatFloat(number, 'e', -1, 64))
		compare(t, strconv.FormatFloat(number, 'f', random.IntN(24)-1, 64))
		// These lie halfway between two floats, or next to that.
		compare(t, strconv.FormatUint(1<<52+random.Uint64N(1<<52), 10)+[]string{".5", ".499", ".501"}[random.IntN(3)])
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "-", "-0.0", "1.", ".5", "1e+0x", "nan", "1234567:9", "9999999999999999999", "18446744073709551616", "0.00000000000000000001"} {
		f.Add(seed)
	}
	f.Fuzz(compare)
}
