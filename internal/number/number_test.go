package number

import (
	"errors"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text     string
		decimals int
		want     int64
		err      error
	}{
		{"100", 0, 100, nil},
		{"100.0", 0, 100, nil},
		{"1e2", 0, 100, nil},
		{"010", 0, 10, nil},
		{"010.0", 0, 10, nil},
		{"-0", 0, 0, nil},
		{"9007199254740991", 0, MaxSafe, nil},
		{"-9007199254740991", 0, -MaxSafe, nil},
		{"9007199254740992", 0, 0, ErrRange},
		{"-9223372036854775808", 0, 0, ErrRange},
		{"1e999", 0, 0, ErrRange},
		{"1.5", 0, 0, ErrFraction},
		{"61.234", 3, 61234, nil},
		{"61", 3, 61000, nil},
		{"1.005", 2, 101, nil},
		{"-1.005", 2, -101, nil},
		{"0.30000000000000004", 3, 300, nil},
		{"-0.0001", 3, 0, nil},
		{"999999999999.999", 3, 999999999999999, nil},
		{"1000000000000", 3, 0, ErrRange},
		{"", 0, 0, ErrSyntax},
		{"NaN", 0, 0, ErrSyntax},
		{"0x10", 0, 0, ErrSyntax},
		{"1/2", 3, 0, ErrSyntax},
		{"1_000", 0, 0, ErrSyntax},
		{"1e999999999", 0, 0, ErrSyntax},
		{strings.Repeat("9", 5000), 0, 0, ErrSyntax},
	} {
		if got, err := Parse(c.text, c.decimals); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("Parse(%.30q, %d) = %d, %v; want %d, %v", c.text, c.decimals, got, err, c.want, c.err)
		}
	}
}

func TestFormat(t *testing.T) {
	for want, units := range map[string]int64{"61.234": 61234, "61.2": 61200, "60": 60000, "0": 0, "0.005": 5, "-0.05": -50} {
		if got := Format(units, 3); got != want {
			t.Errorf("Format(%d, 3) = %s, want %s", units, got, want)
		}
	}
}
