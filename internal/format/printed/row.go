package printed

import (
	"bytes"
	"math"
	"strings"
)

// count is one reading of a counter. Total is 0 if it was not printed.
type count struct {
	// Name is "" if there was no reading.
	Name        string `json:",omitempty"`
	Done, Total int64  `json:",omitempty"`
	rank        int
	// isAssigned is set if an equals sign follows its name.
	isAssigned bool
}

// startsAnew is true of the counters that usually start again in each epoch.
func (c count) startsAnew() bool { return c.Name == batchCounter || c.Name == fractionCounter }

type value struct {
	*name
	phase  string
	number float64
	// isDecimal is false of a whole number. isJoined is set if a colon or an equals sign ties it to its name.
	isDecimal, isJoined bool
	// wording sums up the line's words before it.
	wording uint32
	// from and to are the number's offsets in its line.
	from, to int
}

func (v *value) heldOut() bool {
	return v.isHeldOut || !v.ownPhase && v.phase != "" && v.phase != "train"
}

// row is what one line says.
type row struct {
	epoch, step count
	values      []value
	// phase is the last that the line names in a word of its own.
	phase string
	// otherWords counts those that are no part of a name or a counter.
	otherWords int
	// rank is the number of the process that printed it, from 1, or 0.
	rank int
	// wall is the line's own time, or 0.
	wall   float64
	offset int64
	// isHeading is set if it announces what follows, as "Validation:" does.
	isHeading bool
	// isSetting is set if it gives a name a value such as False or None.
	isSetting bool
	// isRedrawn is set if only the first such line of a step counts.
	isRedrawn bool
	// endsInShare is set if it is a dictionary whose last value is the share of the epochs that is done.
	endsInShare bool
	// written is the step at which the Trainer wrote it, if that is known.
	written count
	// isChosen is set if one of the user's patterns read it.
	isChosen bool
}

// parser turns lines into rows.
type parser struct {
	row
	names  names
	line   []byte
	tokens tokens
	// floor is the first token that no counter or value has taken.
	floor   int
	wording uint32
	// pair is the last word that may name a pair of values.
	pair []byte
	// recalled is set after a word such as "best", and muted until the value that it speaks of.
	recalled, muted bool
}

// parse reads a line. A line that only recalls or configures gives an empty row.
func (p *parser) parse(line []byte) *row {
	p.tokens = p.tokens[:0].split(line)
	p.row, p.line = row{values: p.values[:0]}, line
	p.floor, p.wording, p.pair, p.recalled, p.muted = 0, 0, nil, false, false
	literals := 0
	for i := p.readOpening(); i < len(p.tokens); i++ {
		t := &p.tokens[i]
		switch {
		case t.kind == isNumber:
			i = p.readNumber(i)
			p.floor = i + 1
		case t.kind != isWord:
		case t.word.class == recalls && len(p.values) == 0, t.word.class == isLiteral && literals >= 2:
			p.row = row{values: p.values[:0], isSetting: literals > 0}
			return &p.row
		default:
			if t.word.class == isLiteral {
				literals++
				p.isSetting = p.isSetting || p.tokens.isSign(i-1, '=') || p.tokens.isSign(i-1, ':')
			}
			i = p.readWord(i)
		}
	}
	if p.epoch.Name == episodeCounter && p.step.Name == stepsCounter { // These are the episode's length.
		p.values, p.step = append(p.values, value{name: p.names.of([]byte(stepsCounter)), number: float64(p.step.Done), isJoined: true}), count{}
	}
	return &p.row
}

// readOpening takes a count that opens a line: 250, [12] or [epoch, batch].
func (p *parser) readOpening() int {
	t := p.tokens
	switch {
	case t.isCount(0) && t[0].unit == 0 && !t.isSign(1, '/'):
		p.offerStep(count{Name: leadingCounter, Done: int64(t[0].number), rank: leadingRank})
		p.floor = 1
	case t.isSign(0, '[') && t.isCount(1) && t.isSign(2, ']') && !t.isSign(3, '['):
		p.offerStep(count{Name: leadingCounter, Done: int64(t[1].number), rank: leadingRank})
		p.floor = 3
	}
	return p.floor
}

func (p *parser) offerStep(c count) {
	if c.rank > p.step.rank && !p.recalled {
		p.step = c
	}
}

func (p *parser) offerEpoch(c count) {
	if p.epoch.Name == "" && !p.recalled {
		p.epoch = c
	}
}

func (p *parser) text(i int) []byte { return p.line[p.tokens[i].from:p.tokens[i].to] }

// readWord returns the last token that it took.
func (p *parser) readWord(i int) int {
	t, text := p.tokens, p.text(i)
	if !bytes.ContainsAny(text, "0123456789./") {
		for _, c := range text {
			p.wording = p.wording*31 + uint32(c)
		}
	} else if bytes.IndexByte(text, '/') > 0 {
		p.pair = text
	}
	switch word := t[i].word; word.class {
	case countsEpochs, countsSteps:
		if last := p.readCounter(i); last > i {
			last = p.readAfterCounter(i, last)
			p.floor = last + 1
			return last
		}
	case namesPhase:
		p.phase = word.name
	case recalls:
		p.recalled, p.muted = true, true
	}
	if t.isSign(i-1, '[') && len(p.values) == 0 {
		if last := p.readRank(i); last > i {
			p.floor = last + 1
			return last
		}
	}
	p.otherWords++
	return i
}

// readRank takes [rank3], [Rank 3] and torchrun's [default3].
func (p *parser) readRank(i int) int {
	text := p.text(i)
	stem := bytes.TrimRight(text, "0123456789")
	switch {
	case !bytes.EqualFold(stem, []byte("rank")) && string(stem) != "default":
	case len(stem) < len(text) && p.tokens.isSign(i+1, ']'):
		number, _ := readDigits(text, len(stem))
		p.rank = int(number) + 1
		return i + 1
	case p.tokens.isCount(i+1) && p.tokens.isSign(i+2, ']'):
		p.rank = int(p.tokens[i+1].number) + 1
		return i + 2
	}
	return i
}

// readCounter takes forms such as "step: 4", "Epoch [1/100]", "Iter(train) [50/800]" and "epoch 3 of 10".
func (p *parser) readCounter(i int) int {
	t, word, at := p.tokens, p.tokens[i].word, i+1
	if t.at(i-1).word.class == limits && t[i].gap == 1 {
		return i
	}
	if t.isSign(at, '(') && t.at(at+1).word.class == namesPhase && t.isSign(at+2, ')') {
		p.phase, at = t[at+1].word.name, at+3
	}
	for at < i+7 && t.at(at).kind == isSign && strings.IndexByte(":=[(#.", t[at].sign) >= 0 {
		at++
	}
	number := t.at(at)
	isLarge := number.kind == isNumber && number.number >= 1000 && number.number < 1<<48 && number.number == math.Trunc(number.number) // as in 1e+06
	// The Trainer ends its dictionary with the share of the epochs that is done.
	isShare := word.name == epochCounter && t.isSign(at+1, '}') && len(p.values) > 0 && p.step.Name == ""
	if !t.isCount(at) && !isLarge || isShare {
		p.endsInShare = isShare
		return i
	}
	found := count{Name: word.name, Done: int64(number.number), rank: word.rank, isAssigned: t.isSign(i+1, '=')}
	switch number.unit {
	case 'K', 'k':
		found.Done = int64(number.number * 1e3)
	case 'M':
		found.Done = int64(number.number * 1e6)
	}
	if before := t.at(i - 1); before.kind == isWord && bytes.EqualFold(p.text(i-1), []byte("global")) && word.class == countsSteps {
		found.Name, found.rank = keywords["global_step"].name, keywords["global_step"].rank
	}
	if (t.isSign(at+1, '/') || t.at(at+1).kind == isWord && string(p.text(at+1)) == "of") && t.isCount(at+2) {
		found.Total, at = int64(t[at+2].number), at+2
	}
	if word.class == countsSteps {
		p.offerStep(found)
		return at
	}
	if t.isSign(at+1, '(') && t.isFraction(at+2) && t.isSign(at+5, ')') && int64(t[at+2].number) == found.Done {
		found.Total, at = int64(t[at+4].number), at+5
	}
	p.offerEpoch(found)
	return at
}

// readAfterCounter takes a result whose name stands before its counter, as in "Loss on train for epoch 1: 0.9".
// first and last are the counter's tokens. It returns the last that it took.
func (p *parser) readAfterCounter(first, last int) int {
	t, end := p.tokens, first-1
	isJoined := t.isSign(last+1, ':') || t.isSign(last+1, '=') || t.at(last+1).word.class == equates
	if !isJoined || t.at(last+2).kind != isNumber || t.isSign(last+3, '/') {
		return last
	}
	for end >= p.floor && (t[end].word.class == links || t[end].word.class == namesPhase || t[end].word.class == isFiller) {
		end--
	}
	if end < p.floor || t[end].kind != isWord {
		return last
	}
	if named := p.nameEndingAt(end, end); named.isResult {
		p.add(named, last+2, true)
		return last + 2
	}
	return last
}

// readNumber returns the last token that it took.
func (p *parser) readNumber(i int) int {
	t := p.tokens
	named, isJoined := p.nameBefore(i)
	switch {
	case named != nil && named.isResult && t.isSign(i+1, '/') && t.at(i+2).kind == isNumber && t.isSign(i+3, '=') && t.at(i+4).kind == isNumber: // 45/50 = 0.9
		p.add(named, i+4, isJoined)
		return i + 4
	case t.isFraction(i) && named != nil && named.isResult && named.text != "":
		if t.isSign(i+3, '(') && t.at(i+4).unit == '%' { // 9812/10000 (98%)
			p.add(named, i+4, isJoined)
			return i + 4
		}
		return i + 2
	case t.isFraction(i):
		return p.readFraction(i)
	case t.isSign(i-1, '[') && t.isCount(i) && t.isSign(i+1, ',') && t.isCount(i+2) && t.isSign(i+3, ']') && len(p.values) == 0 && !isJoined:
		p.offerEpoch(count{Name: epochCounter, Done: int64(t[i].number)})
		p.offerStep(count{Name: batchCounter, Done: int64(t[i+2].number), rank: batchRank})
		return i + 3
	case t.isCount(i) && len(p.values) == 0 && (t.isSign(i+1, '[') && t.isFraction(i+2) || t.isSign(i+1, ']') && t.isSign(i+2, '[') && t.isFraction(i+3)):
		p.offerEpoch(count{Name: epochCounter, Done: int64(t[i].number)})
	case named == nil:
	case t.isSign(i+1, '/') && t.at(i+2).kind == isNumber:
		return p.readPair(named, i, isJoined)
	default:
		p.add(named, i, isJoined)
	}
	return i
}

// readFraction takes the first of two fractions for the epoch.
func (p *parser) readFraction(i int) int {
	t := p.tokens
	found := count{Name: fractionCounter, Done: int64(t[i].number), Total: int64(t[i+2].number), rank: fractionRank}
	if t.isSign(i+3, '/') || t.isSign(i-1, '/') || found.Done > found.Total || t.at(i+3).kind == isOther { // a date
		return i + 2
	}
	if p.step.Name == fractionCounter && p.epoch.Name == "" && len(p.values) == 0 {
		p.epoch, p.step = count{Name: epochCounter, Done: p.step.Done, Total: p.step.Total}, count{}
	}
	p.offerStep(found)
	return i + 2
}

// readPair takes values such as 4.71/6.51, which a word such as MAE/RMSE names. Otherwise it takes the first.
func (p *parser) readPair(named *name, i int, isJoined bool) int {
	last := i
	for p.tokens.isSign(last+1, '/') && p.tokens.at(last+2).kind == isNumber {
		last += 2
	}
	parts := named.parts
	if named.text == "" && p.pair != nil {
		parts = p.names.of(p.pair).parts
	}
	if len(parts) != (last-i)/2+1 || p.muted || named.isIgnored {
		p.add(named, i, isJoined)
		return last
	}
	// In "train/val loss", the last word belongs to each.
	_, shared, _ := strings.Cut(parts[len(parts)-1], " ")
	for n, part := range parts {
		if shared != "" && n < len(parts)-1 {
			part += " " + shared
		}
		p.add(p.names.of([]byte(part)), i+2*n, isJoined)
	}
	return last
}

func (p *parser) add(named *name, i int, isJoined bool) {
	t := &p.tokens[i]
	isDecimal := !t.whole || t.unit == '%'
	if muted := p.muted; muted || named.isIgnored || !isDecimal && (!isJoined && (!named.isResult || p.tokens.at(i+1).kind == isNumber) || named.text == "") {
		p.muted = false
		return
	}
	p.values = append(p.values, value{name: named, phase: p.phase, number: t.number, isDecimal: isDecimal, isJoined: isJoined, wording: p.wording, from: t.from, to: t.to})
}

// nameBefore returns the name of the number at a token, or nil.
func (p *parser) nameBefore(i int) (_ *name, isJoined bool) {
	t, last := p.tokens, i-1
	for t.isSign(last, '[') || t.isSign(last, '(') && t.at(last-1).word.class == wraps || t.at(last).word.class == wraps {
		last--
	}
	for t.isSign(last, ':') || t.isSign(last, '=') || t.at(last).word.class == equates {
		last, isJoined = last-1, true
	}
	end := last
	if t.isSign(last, ')') && isJoined { // A unit in brackets belongs to the name.
		for last > max(end-5, p.floor) && !t.isSign(last, '(') {
			last--
		}
		if !t.isSign(last, '(') {
			return nil, false
		}
		last--
	}
	if last < p.floor || t[last].kind != isWord || t[last].word.class == links || t[last].word.class == isFiller {
		return nil, false
	}
	return p.nameEndingAt(last, end), isJoined
}

// nameEndingAt returns the name whose last word is a token. It goes on to the token end, which may close a unit.
func (p *parser) nameEndingAt(last, end int) *name {
	const mostWords = 6
	t, first := p.tokens, last
	for first > p.floor && last-first+1 < mostWords && t[first].gap == 1 && t[first-1].kind == isWord {
		first--
	}
	p.otherWords -= last - first + 1
	for at := first; at <= last; at++ {
		if t[at].word.class == isFiller {
			first = at + 1
		}
	}
	for first < last && t[first].word.class == links {
		first++
	}
	if t[first].word.class == namesPhase {
		if first++; first > last {
			return p.names.of(nil)
		}
	}
	return p.names.of(p.line[t[first].from:t[end].to])
}

// readDigits returns the number at an offset, and where it ends. One that is too long is none.
func readDigits(text []byte, at int) (number int64, end int) {
	const mostDigits = 14
	if end = skipDigits(text, at); end-at > mostDigits {
		return 0, at
	}
	for _, c := range text[at:end] {
		number = number*10 + int64(c-'0')
	}
	return number, end
}
