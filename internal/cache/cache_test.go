package cache

import (
	"slices"
	"testing"
)

func TestValueLoadedBeforeAForgetIsNotKept(t *testing.T) {
	c := New[int, string](10)
	if _, _, err := c.Get(1, func() (string, bool, error) { c.Forget(1); return "stale", true, nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := c.GetAll([]int{2}, func([]int) (map[int]string, error) { c.Forget(2); return map[int]string{2: "stale"}, nil }); err != nil {
		t.Fatal(err)
	}
	loads := 0
	for range 2 {
		got, _ := c.GetAll([]int{1, 2}, func([]int) (map[int]string, error) { loads++; return map[int]string{1: "a", 2: "b"}, nil })
		if !slices.Equal(got, []string{"a", "b"}) || loads != 1 {
			t.Errorf("got %v after %d loads", got, loads)
		}
	}
}
