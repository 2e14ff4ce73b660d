package metrics

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxExpressionLength = 1000

// expression is arithmetic over tags. A bare name may contain slashes, so
// division needs spaces; any other name goes in quotes.
type expression struct {
	tags     []string
	evaluate term
}

// term computes a value from the step and the values of the tags.
type term func(step float64, values []float64) float64

var (
	tokenPattern = regexp.MustCompile(`^\s*("[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\pL_][\pL\pN_.]*(?:/[\pL\pN_][\pL\pN_.]*)*|\*\*|\S)`)
	namePattern  = regexp.MustCompile(`^[\pL_]`)

	unaryFunctions = map[string]func(float64) float64{
		"exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10, "sqrt": math.Sqrt, "abs": math.Abs,
	}
	binaryFunctions = map[string]func(a, b float64) float64{"min": math.Min, "max": math.Max, "pow": math.Pow}
	operators       = map[string]struct {
		binding int
		apply   func(a, b float64) float64
	}{
		"+": {1, func(a, b float64) float64 { return a + b }},
		"-": {1, func(a, b float64) float64 { return a - b }},
		"*": {2, func(a, b float64) float64 { return a * b }},
		"/": {2, func(a, b float64) float64 { return a / b }},
		"^": {powerBinding, math.Pow}, "**": {powerBinding, math.Pow},
	}
)

const powerBinding = 3

type parser struct {
	rest  string
	token string // "" at the end
	tags  []string
}

func parseExpression(text string) (*expression, error) {
	if len(text) > maxExpressionLength {
		return nil, fmt.Errorf("an expression may have %d characters", maxExpressionLength)
	}
	p := &parser{rest: text}
	p.advance()
	evaluate, err := p.chain(1)
	switch {
	case err == nil && p.token != "":
		err = p.unexpected("an operator")
	case err == nil && len(p.tags) == 0:
		err = errors.New("it names no tag")
	}
	if err != nil {
		return nil, fmt.Errorf("in the expression %q: %w", text, err)
	}
	return &expression{p.tags, evaluate}, nil
}

func (p *parser) advance() (passed string) {
	passed, p.token = p.token, ""
	if match := tokenPattern.FindStringSubmatch(p.rest); match != nil {
		p.token, p.rest = match[1], p.rest[len(match[0]):]
	}
	return passed
}

func (p *parser) unexpected(wanted string) error {
	if p.token == "" {
		return fmt.Errorf("it ends where %s should follow", wanted)
	}
	return fmt.Errorf("%s stands where %s should", p.token, wanted)
}

// chain parses operands joined by operators that bind at least this tightly.
func (p *parser) chain(binding int) (term, error) {
	result, err := p.operand()
	for err == nil && operators[p.token].binding >= binding {
		operator := operators[p.advance()]
		var right term
		right, err = p.chain(min(operator.binding+1, powerBinding)) // powers group from the right
		result = combine(operator.apply, result, right)
	}
	return result, err
}

func combine(apply func(a, b float64) float64, left, right term) term {
	return func(step float64, values []float64) float64 { return apply(left(step, values), right(step, values)) }
}

func (p *parser) until(closer string) (term, error) {
	inner, err := p.chain(1)
	if err == nil && p.token != closer {
		err = p.unexpected(closer)
	}
	p.advance()
	return inner, err
}

func (p *parser) operand() (term, error) {
	switch token := p.token; {
	case token == "(":
		p.advance()
		return p.until(")")
	case token == "-":
		p.advance()
		inner, err := p.chain(powerBinding)
		return func(step float64, values []float64) float64 { return -inner(step, values) }, err
	case len(token) > 1 && strings.ContainsAny(token[:1], `"'`):
		return p.tag(p.advance()[1 : len(token)-1]), nil
	case namePattern.MatchString(token):
		p.advance()
		if p.token == "(" {
			p.advance()
			return p.call(token)
		}
		if token == "step" {
			return func(step float64, _ []float64) float64 { return step }, nil
		}
		return p.tag(token), nil
	}
	number, err := strconv.ParseFloat(p.token, 64)
	if err != nil {
		return nil, p.unexpected("a tag or a number")
	}
	p.advance()
	return func(float64, []float64) float64 { return number }, nil
}

func (p *parser) call(name string) (term, error) {
	if apply := unaryFunctions[name]; apply != nil {
		inner, err := p.until(")")
		return func(step float64, values []float64) float64 { return apply(inner(step, values)) }, err
	}
	apply := binaryFunctions[name]
	if apply == nil {
		return nil, fmt.Errorf("there is no function %s; there are exp, log, log2, log10, sqrt, abs, min, max and pow", name)
	}
	left, err := p.until(",")
	if err != nil {
		return nil, err
	}
	right, err := p.until(")")
	return combine(apply, left, right), err
}

func (p *parser) tag(name string) term {
	at := slices.Index(p.tags, name)
	if at < 0 {
		at, p.tags = len(p.tags), append(p.tags, name)
	}
	return func(_ float64, values []float64) float64 { return values[at] }
}
