package installed

import (
	"bytes"
	"iter"
)

// occurrences yields the offsets of a word, but for those on a line that is plainly a comment.
func occurrences(code []byte, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := bytes.Index(code[from:], []byte(word))
			if at < 0 || (!inComment(code, from+at) && !yield(from+at)) {
				return
			}
			from += at + len(word)
		}
	}
}

func inComment(code []byte, at int) bool {
	const longestLine = 300
	from := max(0, at-longestLine)
	start := bytes.LastIndexAny(code[from:at], "\n\r")
	if start < 0 && from > 0 {
		return false
	}
	line := bytes.TrimLeft(code[from+start+1:at], " \t")
	opensBlock := bytes.HasPrefix(line, []byte("* ")) || bytes.HasPrefix(line, []byte("/*"))
	return bytes.HasPrefix(line, []byte("//")) || (opensBlock && !bytes.Contains(line, []byte("*/")))
}

func isNamePart(b byte) bool {
	return b == '_' || b == '$' || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z')
}

// skipSpace also skips the comments that bundlers read inside an import.
func skipSpace(code []byte) []byte {
	for {
		code = bytes.TrimLeft(code, " \t\r\n")
		if !bytes.HasPrefix(code, []byte("/*")) {
			return code
		}
		_, code, _ = bytes.Cut(code[:min(len(code), 1000)], []byte("*/"))
	}
}

// constant returns the text of the string that code starts with, and what follows it.
func constant(code []byte) (text string, rest []byte, ok bool) {
	const longest = 500
	if len(code) == 0 || !bytes.ContainsAny(code[:1], "'\"`") {
		return "", nil, false
	}
	end := bytes.IndexByte(code[1:min(len(code), longest)], code[0])
	if end < 0 || bytes.Contains(code[1:1+end], []byte("${")) {
		return "", nil, false
	}
	return string(code[1 : 1+end]), skipSpace(code[end+2:]), true
}

// importsOf returns the names that code imports or requires, and whether it does so with one that is not a constant.
func importsOf(code []byte) (specifiers []string, computed bool) {
	specifiers, computed = namesAfter(code, "from", "import", "require", "getBuiltinModule")
	return specifiers, computed || callsMadeRequire(code)
}

// namesAfter is [importsOf] for some of the words that import.
func namesAfter(code []byte, words ...string) (specifiers []string, computed bool) {
	for _, word := range words {
		for at := range occurrences(code, word) {
			rest := bytes.TrimPrefix(skipSpace(code[at+len(word):]), []byte("?."))
			argument, isCall := bytes.CutPrefix(rest, []byte("("))
			argument = skipSpace(argument)
			text, after, isConstant := constant(argument)
			// A bundler's own __require stands for Node's where it is given a constant, and else for its own modules.
			isKeyword := at == 0 || (!isNamePart(code[at-1]) && (code[at-1] != '.' || word == "require"))
			switch {
			case word == "from" && isCall, len(argument) == 0:
			case isConstant && (!isCall || (len(after) > 0 && (after[0] == ')' || after[0] == ','))):
				specifiers = append(specifiers, text)
			case isCall && isKeyword && argument[0] != ')' && !definesFunction(argument):
				computed = true
			}
		}
	}
	return specifiers, computed
}

// definesFunction reports whether code starts with plain parameters and a body, as that of a method named import does.
func definesFunction(code []byte) bool {
	const longest = 200
	parameters, rest, _ := bytes.Cut(code[:min(len(code), longest)], []byte(")"))
	return !bytes.ContainsAny(parameters, "('\"`/") && bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte("{"))
}

// callsMadeRequire reports whether code makes a require function of its own, which may go by any name.
func callsMadeRequire(code []byte) bool {
	for at := range occurrences(code, "createRequire") {
		// Bundlers give theirs a name that ends in "require", whose calls are found.
		before := bytes.TrimRight(
			bytes.TrimSuffix(bytes.TrimRight(code[max(0, at-60):at], " "), []byte("/* @__PURE__ */")),
			" =",
		)
		if bytes.HasPrefix(code[at+len("createRequire"):], []byte("(")) && !bytes.HasSuffix(before, []byte("require")) {
			return true
		}
	}
	return false
}
