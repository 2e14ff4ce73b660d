// Package decimal reads numbers as strconv.ParseFloat does. Logs that are text spend half their time there, so the
// form in which Python prints a float has a quicker way.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// maxDigits always fit into 64 bits.
const maxDigits = 19

// powersOfFive has all that fit into 64 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// Parse returns the float64 nearest to a text, and whether the text is a number.
func Parse(text []byte) (float64, bool) {
	if number, ok := parsePlain(text); ok {
		return number, true
	}
	number, err := strconv.ParseFloat(string(text), 64)
	return number, err == nil
}

func parsePlain(text []byte) (number float64, ok bool) {
	sign := 1.0
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	digits, whole := addDigits(0, text)
	rest, count, places := text[whole:], whole, 0
	if whole == 1 && digits == 0 {
		count = 0
	}
	if len(rest) > 0 && rest[0] == '.' {
		digits, places = addDigits(digits, rest[1:])
		rest, count = rest[1+places:], count+places
	}
	if len(rest) == len("e+09") && rest[0] == 'e' {
		exponent, length := addDigits(0, rest[2:])
		if length == 2 && rest[1] == '-' {
			places, rest = places+int(exponent), nil
		} else if length == 2 && rest[1] == '+' {
			places, rest = places-int(exponent), nil
		}
	}
	if len(rest) > 0 || whole == 0 || count > maxDigits || places < 0 || places >= len(powersOfFive) {
		return 0, false
	}
	if places == 0 || digits == 0 {
		return sign * float64(digits), true
	}
	return sign * divide(digits, places), true
}

// addDigits appends the digits at a text's start to a number, eight at a time, and counts them.
func addDigits(number uint64, text []byte) (_ uint64, count int) {
	const each = 0x0101010101010101
	for ; count+8 <= len(text); count += 8 {
		eight := binary.LittleEndian.Uint64(text[count:]) ^ '0'*each
		if (eight|(eight+6*each))&(0xf0*each) != 0 {
			break
		}
		pairs := (eight*10 + eight>>8) & 0x00ff00ff00ff00ff
		fours := (pairs*100 + pairs>>16) & 0x0000ffff0000ffff
		number = number*1e8 + (fours*1e4+fours>>32)&0xffffffff
	}
	for ; count < len(text) && text[count]-'0' <= 9; count++ {
		number = number*10 + uint64(text[count]-'0')
	}
	return number, count
}

// divide returns digits / 10^places, rounded once. The quotient's lowest bit records a remainder, which settles ties.
func divide(digits uint64, places int) float64 {
	divisor := powersOfFive[places]
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(divisor)
	digits <<= up
	quotient, remainder := bits.Div64(digits>>2, digits<<62, divisor<<down)
	if remainder != 0 {
		quotient |= 1
	}
	const exponentBias, fractionBits = 1023, 52
	return float64(int64(quotient)) * math.Float64frombits(uint64(exponentBias-62-up+down-places)<<fractionBits)
}
