package syntax

import "strings"

// Spellings returns, for each line from the first, a text that two lines share if they differ only in comments and in
// white space that means nothing. It is empty for a line with no token. Where in doubt, white space has meaning.
func (f *File) Spellings() []string {
	s := speller{Lines: Lines{starts: LineStarts(f.Source)}, source: f.Source}
	s.spelt = make([][]byte, len(s.starts))
	for i, t := range f.Tokens {
		if i > 0 && f.startsInText(i) {
			s.addBetweenTags(Span{From: f.At(i - 1).To, To: t.From})
		}
		s.add(t.Kind, t.Span)
	}
	for _, span := range append(f.preformatted(), f.Uncertain...) {
		s.add(Text, span)
	}
	spellings := make([]string, len(s.spelt))
	for i, spelt := range s.spelt {
		spellings[i] = string(spelt)
	}
	return spellings
}

type speller struct {
	Lines
	source string
	spelt  [][]byte
}

// eachLine cuts a span at the ends of lines, which it leaves out.
func (s *speller) eachLine(span Span, do func(index int, text string)) {
	for index := s.At(span.From) - 1; index < len(s.starts) && s.starts[index] < span.To; index++ {
		do(index, strings.TrimRight(s.source[max(s.starts[index], span.From):min(s.end(index), span.To)], "\r\n"))
	}
}

// add starts each piece with its kind, which also keeps "a b" from "ab".
func (s *speller) add(kind Kind, span Span) {
	s.eachLine(span, func(index int, text string) {
		s.spelt[index] = append(append(s.spelt[index], byte(kind)), text...)
	})
}

// addBetweenTags adds white space that is shown, which is all but the spaces and tabs around the end of a line.
func (s *speller) addBetweenTags(span Span) {
	breaks := strings.ContainsAny(s.source[span.From:span.To], "\r\n")
	s.eachLine(span, func(index int, text string) {
		if breaks {
			text = strings.Trim(text, " \t")
		}
		s.spelt[index] = append(s.spelt[index], text...)
	})
}

// startsInText reports whether what lies before a token is part of an element's content.
func (f *File) startsInText(i int) bool {
	if f.At(i-1).Kind == Text || f.At(i).Kind == Text {
		return !f.Is(i-1, "{{") && !f.Is(i, "}}")
	}
	return f.Is(i-1, ">", "}", "}}") && f.Is(i, "<", "{", "{{") && (f.At(i).InMarkup || f.Is(f.Parent(i), "<"))
}

// preformatted returns the parts of a component's template in which indentation has meaning too.
func (f *File) preformatted() (spans []Span) {
	for i := 0; i < len(f.Tokens); i++ {
		switch {
		case !f.At(i).InMarkup:
		case f.Is(i, "<") && f.Is(i+1, "pre", "textarea") && !f.Is(f.Closer(i)-1, "/"):
			name, start := f.Text(i+1), f.Closer(i)
			for i = start; i < len(f.Tokens)-1 && (!f.Is(i, "<") || !f.Is(i+1, "/") || !f.Is(i+2, name)); {
				i++
			}
			spans = append(spans, f.Between(start, i))
		case f.Is(i, "{{"): // Vue's expression is not parsed, so a template string in it is not told from the rest
			if whole := f.Between(i, f.Closer(i)); strings.Contains(f.Source[whole.From:whole.To], "`") {
				spans = append(spans, whole)
			}
		}
	}
	return spans
}
