package english

import "testing"

func TestPhrases(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Plural(0, "test"), "0 tests"},
		{Plural(1, "branch"), "1 branch"},
		{Plural(2, "branch"), "2 branches"},
		{List(Counted(0, "file"), Counted(1, "gap"), "", Counted(3, "line")), "1 gap, 3 lines"},
		{List(Counted(0, "file")), ""},
		{Capitalize("no test ran"), "No test ran"},
		{Capitalize(""), ""},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
