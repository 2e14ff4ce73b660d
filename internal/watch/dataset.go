package watch

import (
	"path"
	"slices"
	"unicode"

	"tbgo/internal/source"
)

// A data set is often a tree of links to files. Following each would cost a call and a node, only to learn that it
// leads to no folder. So where many links in a folder end alike, a few are tried, and speak for the rest.
const (
	// These many links make a data set if they end in a file's extension, such as .jpg, and otherwise.
	manyWithExtension, manyWithout = 8, 1024
	// linksPerTry is how many links one try speaks for, up to maxTries.
	linksPerTry, maxTries = 64, 16
	// mostOddOnes is how many links may be named unlike the rest of a data set.
	mostOddOnes = 64
)

// withoutDataSets returns, sorted, the links that may lead to folders.
func withoutDataSets(dir string, links []string) (kept []string) {
	byExtension := map[string][]string{}
	for _, name := range links {
		extension := extensionOf(name)
		byExtension[extension] = append(byExtension[extension], name)
	}
	for extension, names := range byExtension {
		slices.Sort(names)
		many := len(names) >= manyWithout || extension != "" && len(names) >= manyWithExtension
		if !many || !leadToFiles(dir, names) {
			kept = append(kept, names...)
		} else if extension == "" {
			kept = append(kept, oddOnes(names)...)
		}
	}
	slices.Sort(kept)
	return kept
}

// oddOnes returns the few names that are unlike the others, such as "runs" among numbered samples.
func oddOnes(names []string) (odd []string) {
	sizes := map[string]int{}
	for _, name := range names {
		sizes[familyOf(name)]++
	}
	for _, name := range names {
		if sizes[familyOf(name)] <= mostOddOnes {
			odd = append(odd, name)
		}
	}
	if len(odd) > mostOddOnes {
		return nil
	}
	return odd
}

// extensionOf returns "" for an ending such as that of lr=0.1.
func extensionOf(name string) string {
	extension := path.Ext(name)
	if len(extension) < 3 || len(extension) > len(".safetensors") || !unicode.IsLetter(rune(extension[1])) {
		return ""
	}
	return extension
}

// leadToFiles tries links at even intervals, the first and the last among them. One that dangles may have been
// a run's, such as sweep.gpt2, so it counts as a file's only among very many with an extension.
func leadToFiles(dir string, names []string) bool {
	tries := min(2+len(names)/linksPerTry, maxTries)
	for i := range tries {
		name := names[i*(len(names)-1)/(tries-1)]
		info, err := source.Stat(source.Join(dir, name))
		if err == nil && info.IsDir || err != nil && (extensionOf(name) == "" || len(names) < manyWithout) {
			return false
		}
	}
	return true
}
