package mutant

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// regExpPart matches one part of a pattern: an escape, a class, the start of a group, a quantifier or a character.
	regExpPart = regexp.MustCompile(`(?s)\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|` +
		`\(\?(?:<?[=!]|<[^>]*>|[a-z-]*:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.`)
	regExpEscape = regexp.MustCompile(`(?s)\\.`)
)

// regExpVariants returns a literal with each anchor or quantifier taken away, and each class or look-around negated.
func regExpVariants(literal string) (variants []string) {
	end := strings.LastIndexByte(literal, '/')
	pattern, flags := literal[1:end], literal[end+1:]
	if strings.Contains(flags, "v") { // Its classes nest, and not all of them can be negated.
		return nil
	}
	for _, at := range regExpPart.FindAllStringIndex(pattern, -1) {
		for _, other := range regExpPartVariants(pattern[at[0]:at[1]], strings.Contains(flags, "u")) {
			changed := pattern[:at[0]] + other + pattern[at[1]:]
			if variant := "/" + changed + "/" + flags; changed != "" && !slices.Contains(variants, variant) {
				variants = append(variants, variant)
			}
		}
	}
	return variants
}

func regExpPartVariants(part string, isUnicode bool) (others []string) {
	switch first := part[0]; {
	case strings.IndexByte("^$*+?", first) >= 0, first == '{' && len(part) > 1:
		return []string{""}
	case first == '(' && strings.HasSuffix(part, "="):
		return []string{strings.TrimSuffix(part, "=") + "!"}
	case first == '(' && strings.HasSuffix(part, "!"):
		return []string{strings.TrimSuffix(part, "!") + "="}
	case strings.HasPrefix(part, "[^^"):
		others = []string{`[\` + part[2:]}
	case strings.HasPrefix(part, "[^"):
		others = []string{"[" + part[2:]}
	case first == '[' && len(part) > 1:
		others = []string{"[^" + part[1:]}
	}
	for _, at := range regExpEscape.FindAllStringIndex(part, -1) {
		if letter := part[at[0]+1]; strings.IndexByte("dDsSwW", letter) >= 0 || isUnicode && letter|0x20 == 'p' {
			others = append(others, part[:at[0]+1]+string(rune(letter^0x20))+part[at[1]:]) // The other case negates.
		}
	}
	return others
}
