package keyboard

import "testing"

func TestCharacters(t *testing.T) {
	for input, want := range map[string]string{
		"hq": "hq", "\r": "\n", "\x1b": "", "\x1b[A": "", "\x1bOQ": "", "\x1ba": "", "h\x1b[1;5Fq": "hq",
		"\x1b\x03": "\x03",
	} {
		if got := characters([]byte(input)); string(got) != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}
