package setting

import (
	"regexp"
	"strings"
)

// This file says what a setting's name tells of its value. No name clears a value: at best, it lets plain ones through.

const (
	// keyed are things whose key is the name of a column or a metric. The key of those that are mayBeKeyed is as often a credential.
	keyed = `label|text|input|output|target|image|img|mask|video|audio|metric|monitor|best|sort|column|col|obs|action|reward|` +
		`prompt|response|answer|question|caption|feature|loss|score|cond|class|split|ignore|meta|rng|prng|num|n`
	mayBeKeyed = `source|group|state|content|message|data|field|stage|index|model|query`
	fieldWord  = `(` + keyed + `|` + mayBeKeyed + `|train|val|valid|eval|test|acc|accuracy|top\d|f1|auc|error|epoch|step|id|name|dict|` +
		`value|pixel|seg|jpg|png|txt|x|y)s?`
)

var (
	// secretWord says secret wherever it stands in a name.
	secretWord = regexp.MustCompile(`passw(or)?d|pass ?(phrase|code|key)|secret|credential|authorization|bearer|cookie|webhook|` +
		`(^| )(creds?|[a-z]*pwd|ps?w|dsn|conn(ection)? ?str(ing)?)( |$)|(api|access|account|private|auth|license|subscription) ?(key|token)`)
	// doubtfulWord says secret, but has other uses. Its qualifier may be written onto it, as in PGPASS.
	doubtfulWord = regexp.MustCompile(`^([a-z]*?)(key|token|pass|pw)(s?)$|^(auth|pat)$`)
	// doubtfulEnding says secret only at the end of a name, or before a fillerWord.
	doubtfulEnding = regexp.MustCompile(`^(sas|sig|signature|hook|otp|pin)$`)
	fillerWord     = regexp.MustCompile(`^(\d+|value|val|str|string|text|header|hex|b64|base64|prod|dev|old|new|ro|rw|read|write)$`)
	// propertyWord ends the name of something about a key or a token, as in token_type.
	propertyWord = regexp.MustCompile(`^(type|kind|mode|id|idx|index|dim|size|len|length|count|budget|limit|interval|freq|every|step|` +
		`seen|level|head|channel|prefix|strategy|method|k)s?$`)

	// qualifiers come before a doubtful word where it has its other use.
	qualifiers = map[string]*regexp.Regexp{
		"key": regexp.MustCompile(`^(` + keyed + `)s?$`),
		"token": regexp.MustCompile(`^(pad|padding|[be]o[a-z]|unk|cls|sep|mask|special|start|end|stop|prefix|suffix|placeholder|` +
			`initializer|blank|delimiter|added|think|max|min|num|n|per|total)$`),
		"pass": regexp.MustCompile(`^(forward|backward|low|high|band|by|com|single|multi|num|n|per)$`),
		"hook": regexp.MustCompile(`^(checkpoint|eval|forward|backward|pre|post)$`),
	}
	eitherKey = regexp.MustCompile(`^(` + mayBeKeyed + `)s?$`)

	nameWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+|\d+`)
	// notSet matches a value that holds nothing, or only says where the secret is kept.
	notSet = regexp.MustCompile(`(?i)^(none|null|true|false|\?\?\?|\[\]|\{\}|\$\{[\w.:]+\}|)$`)
	// harmlessValue is a small number, punctuation, or special tokens such as [PAD] and <|endoftext|>.
	harmlessValue = regexp.MustCompile(`^(-?\d{1,3}(\.\d+)?([eE]-\d+)?|([^\pL\pN_]|<[|/]?[\w -]{1,24}\|?>|\[[A-Z_]{1,12}\])+)$`)
	counts        = regexp.MustCompile(`^[\[(\s]*(-?\d[\d_]{0,15}(\.\d+)?([eE][-+]?\d+|[kKMBGT])?([,\s]+|[\])\s]*$))+[\])]?$`)
	plainWords    = regexp.MustCompile(`^[^\pL\pN_]*([\p{Ll}\p{Lo}]{1,12}([_/]|['",\s]+|[^\pL\pN_]*$))+$|^(train|val|valid|eval|test|metrics)[_/][\w/@.()-]{1,24}$`)
	// fieldNames are made of nothing but the usual words for columns and metrics.
	fieldNames = regexp.MustCompile(`^[\[('"]*(` + fieldWord + `([_/]|['",\s]+|[\])'"]*$))+[\])]?$`)
)

// doubt is what a name says of its value.
type doubt uint8

const (
	noDoubt doubt = iota
	// unlessPlain is for a name such as "label_key", which names a column.
	unlessPlain
	// unlessCount is for "tokens", which are counted in millions.
	unlessCount
	// unlessField is for a name such as "key" or "data_key", where an unknown word may be a password.
	unlessField
	unlessHarmless
	always
)

func wordsOf(name string) []string {
	words := nameWord.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

func doubtOf(name string) (found doubt) {
	before, last := "", ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '/' }) {
		words := wordsOf(part)
		if secretWord.MatchString(strings.Join(words, " ")) {
			return always
		}
		for len(words) > 1 && fillerWord.MatchString(words[len(words)-1]) {
			words = words[:len(words)-1]
		}
		for i, word := range words {
			if word == "keys" && len(words) == 1 { // a transform's, whatever it is called
				before = ""
			}
			found = max(found, doubtOfWord(before, word, i == len(words)-1))
			before, last = word, word
		}
	}
	if propertyWord.MatchString(last) {
		return min(found, unlessPlain)
	}
	return found
}

func doubtOfWord(before, word string, isLast bool) doubt {
	stem, isPlural := word, false
	if match := doubtfulWord.FindStringSubmatch(word); match != nil {
		if stem, isPlural = match[2]+match[4], match[3] != ""; match[1] != "" {
			before = match[1]
		}
	} else if !isLast || !doubtfulEnding.MatchString(word) {
		return noDoubt
	}
	switch qualifier := qualifiers[stem]; {
	case qualifier != nil && qualifier.MatchString(before):
		return unlessPlain
	case stem == "key" && (before == "" && isLast || eitherKey.MatchString(before)):
		return unlessField
	case stem == "token" && isPlural:
		return unlessCount
	}
	return unlessHarmless
}

func (d doubt) hides(text string) bool {
	switch {
	case d == noDoubt || notSet.MatchString(text):
		return false
	case d == always:
		return true
	case d == unlessField && fieldNames.MatchString(text):
		return false
	}
	return !harmlessValue.MatchString(text) && (d > unlessCount || !counts.MatchString(text)) && (d > unlessPlain || !plainWords.MatchString(text))
}

// IsSecretName reports whether whatever stands under a name is taken for a credential.
func IsSecretName(name string) bool { return doubtOf(name) >= unlessHarmless }
