package rank

import (
	"cmp"
	"slices"
)

// The most rows in a leaf and the most children of a branch.
const fanout = 64

// place orders rows: by key, lowest first, and then by who got there first.
type place struct{ key, seq int64 }

func (p place) compare(other place) int {
	if p.key != other.key {
		return cmp.Compare(p.key, other.key)
	}
	return cmp.Compare(p.seq, other.seq)
}

type item struct {
	place
	player, note int64
}

// node is part of a B+ tree whose branches count the rows under each child,
// which makes both "how many come before" and "who is nth" logarithmic.
type node struct {
	items    []item  // in a leaf
	children []child // in a branch
}

type child struct {
	// floor is at or before all that the child holds, and after all that the one before it holds.
	floor place
	count int
	*node
}

// build packs sorted items into a tree, leaving room in each node to grow.
func build(sorted []item) *node {
	const filled = fanout * 7 / 8
	if len(sorted) <= filled {
		return &node{items: slices.Clone(sorted)}
	}
	var level []child
	for items := range slices.Chunk(sorted, filled) {
		level = append(level, (&node{items: roomy(items)}).asChild())
	}
	for len(level) > 1 {
		var above []child
		for children := range slices.Chunk(level, filled) {
			above = append(above, (&node{children: roomy(children)}).asChild())
		}
		level = above
	}
	return level[0].node
}

func roomy[T any](from []T) []T { return append(make([]T, 0, fanout), from...) }

func (n *node) isLeaf() bool { return n.children == nil }

func (n *node) width() int { return len(n.items) + len(n.children) }

func (n *node) asChild() child {
	if n.isLeaf() {
		return child{n.items[0].place, len(n.items), n}
	}
	c := child{floor: n.children[0].floor, node: n}
	for _, below := range n.children {
		c.count += below.count
	}
	return c
}

// itemAt returns the index of the first item at or after p.
func (n *node) itemAt(p place) int {
	i, _ := slices.BinarySearchFunc(n.items, p, func(it item, p place) int { return it.compare(p) })
	return i
}

// childFor returns the index of the child in which p belongs.
func (n *node) childFor(p place) int {
	i, found := slices.BinarySearchFunc(n.children[1:], p, func(c child, p place) int { return c.floor.compare(p) })
	if found {
		return i + 1
	}
	return i
}

// insert adds an item and returns the tree's root.
func (n *node) insert(it item) *node {
	root := n
	if n.width() == fanout {
		root = &node{children: []child{n.asChild()}}
	}
	for n = root; !n.isLeaf(); {
		i := n.childFor(it.place)
		if n.children[i].width() == fanout {
			n.split(i)
			i = n.childFor(it.place)
		}
		n.children[i].count++
		n = n.children[i].node
	}
	n.items = slices.Insert(n.items, n.itemAt(it.place), it)
	return root
}

func (n *node) split(i int) {
	const half = fanout / 2
	left, right := n.children[i].node, &node{}
	if left.isLeaf() {
		left.items, right.items = left.items[:half], roomy(left.items[half:])
	} else {
		left.children, right.children = left.children[:half], roomy(left.children[half:])
	}
	added := right.asChild()
	n.children[i].count -= added.count
	n.children = slices.Insert(n.children, i+1, added)
}

// remove takes out the item at p, which must be there, and returns the tree's root.
func (n *node) remove(p place) *node {
	n.removeBelow(p)
	for len(n.children) == 1 {
		n = n.children[0].node
	}
	return n
}

func (n *node) removeBelow(p place) {
	if n.isLeaf() {
		i := n.itemAt(p)
		n.items = slices.Delete(n.items, i, i+1)
		return
	}
	i := n.childFor(p)
	n.children[i].count--
	n.children[i].removeBelow(p)
	n.mergeIfSparse(i)
	n.mergeIfSparse(i - 1)
}

// mergeIfSparse joins child i with the next, so that memory follows the rows as scores move up.
func (n *node) mergeIfSparse(i int) {
	if i < 0 || i+1 >= len(n.children) {
		return
	}
	left, right := &n.children[i], n.children[i+1]
	if left.width()+right.width() > fanout*3/4 {
		return
	}
	if left.isLeaf() {
		left.items = append(left.items, right.items...)
	} else {
		right.children[0].floor = right.floor
		left.children = append(left.children, right.children...)
	}
	left.count += right.count
	n.children = slices.Delete(n.children, i+1, i+2)
}

// seek counts the items before p, and returns the one at p if there is one.
func (n *node) seek(p place) (before int, at item) {
	for !n.isLeaf() {
		i := n.childFor(p)
		for j := range i {
			before += n.children[j].count
		}
		n = n.children[i].node
	}
	i := n.itemAt(p)
	if i < len(n.items) {
		at = n.items[i]
	}
	return before + i, at
}

// appendFrom fills out, up to its capacity, with the items from a position on.
func (n *node) appendFrom(out []item, skip int) []item {
	if n.isLeaf() {
		rest := n.items[min(skip, len(n.items)):]
		return append(out, rest[:min(len(rest), cap(out)-len(out))]...)
	}
	for i := 0; i < len(n.children) && len(out) < cap(out); i++ {
		c := &n.children[i]
		if skip < c.count {
			out = c.appendFrom(out, skip)
		}
		skip = max(0, skip-c.count)
	}
	return out
}
