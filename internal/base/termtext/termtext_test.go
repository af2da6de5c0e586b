package termtext

import "testing"

func TestEachFormOfAText(t *testing.T) {
	for _, test := range []struct{ text, printable, oneLine, message string }{
		{"größe\t1", "größe\t1", "größe\t1", "größe\t1"},
		{"\x1b[31mred\x1b[0m", "red", "red", "red"},
		{"\x1b]0;title\atext", "text", "text", "text"},
		{"a\a\u009b", "a␇\ufffd", "a␇\ufffd", "a␇\ufffd"},
		{"a \r\n\n b\n", "a ␍\n\n b\n", `a ␍\n\n b\n`, "a\n b"},
	} {
		got := [3]string{Printable(test.text), OneLine(test.text), Message(test.text)}
		if want := [3]string{test.printable, test.oneLine, test.message}; got != want {
			t.Errorf("%q: got %q, want %q", test.text, got, want)
		}
	}
}
