package mutant

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// regExpPart matches one part of a pattern: an escape, a class, the start of a group, a quantifier or a character.
var regExpPart = regexp.MustCompile(`(?s)\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|` +
	`\(\?(?:<?[=!]|<[^>]*>|[a-z-]*:)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.`)

// regExpVariants returns a literal with each anchor or quantifier taken away, and each class or look-around negated.
func regExpVariants(literal string) (variants []string) {
	end := strings.LastIndexByte(literal, '/')
	pattern, flags := literal[1:end], literal[end+1:]
	if strings.Contains(flags, "v") { // Its classes nest, and not all of them can be negated.
		return nil
	}
	for _, at := range regExpPart.FindAllStringIndex(pattern, -1) {
		other, found := regExpPartVariant(pattern[at[0]:at[1]], strings.Contains(flags, "u"))
		changed := pattern[:at[0]] + other + pattern[at[1]:]
		if variant := "/" + changed + "/" + flags; found && changed != "" && !slices.Contains(variants, variant) {
			variants = append(variants, variant)
		}
	}
	return variants
}

func regExpPartVariant(part string, isUnicode bool) (other string, found bool) {
	switch first := part[0]; {
	case strings.IndexByte("^$*+?", first) >= 0, first == '{' && len(part) > 1:
		return "", true
	case strings.HasPrefix(part, "[^"):
		return "[" + part[2:], !strings.HasPrefix(part, "[^^")
	case first == '[' && len(part) > 1:
		return "[^" + part[1:], true
	case first == '\\' && len(part) > 1:
		letter := rune(part[1])
		negates := strings.ContainsRune("dDsSwW", letter) || isUnicode && strings.ContainsRune("pP", letter)
		opposite := unicode.ToUpper(letter)
		if opposite == letter {
			opposite = unicode.ToLower(letter)
		}
		return `\` + string(opposite) + part[2:], negates
	case first == '(' && strings.HasSuffix(part, "="):
		return strings.TrimSuffix(part, "=") + "!", true
	case first == '(' && strings.HasSuffix(part, "!"):
		return strings.TrimSuffix(part, "!") + "=", true
	}
	return "", false
}
