package board

import (
	"cmp"

	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/number"
)

// Holding is all that one ladder holds on a player.
type Holding struct {
	Ladder   Ladder
	Entry    Entry
	ScoreIDs []string
}

// HoldingsOf lists a player's entries in every period, on hidden boards too.
func HoldingsOf(r Reader, player int64) ([]Holding, error) {
	entries, err := r.EntriesOf(player)
	if err != nil {
		return nil, err
	}
	rows := make([]int64, len(entries))
	for i, entry := range entries {
		rows[i] = entry.Ladder
	}
	ladders, err := r.Ladders(rows)
	if err != nil {
		return nil, err
	}
	receipts, err := r.ReceiptsOf(player)
	if err != nil {
		return nil, err
	}
	ids := map[int64][]string{}
	for _, receipt := range receipts {
		ids[receipt.Ladder] = append(ids[receipt.Ladder], receipt.ID)
	}
	holdings := make([]Holding, len(entries))
	for i, entry := range entries {
		holdings[i] = Holding{ladders[entry.Ladder], entry, ids[entry.Ladder]}
	}
	return holdings, nil
}

// Fold moves one player's entries to another, each by its board's rule.
func (s *Service) Fold(tx Tx, g *game.Game, from, into int64) error {
	holdings, err := HoldingsOf(tx, from)
	if err != nil {
		return err
	}
	for _, holding := range holdings {
		merged := holding.Entry
		if err := s.deleteEntry(tx, merged); err != nil {
			return err
		}
		own, found, err := tx.Entry(merged.Ladder, into)
		if err != nil {
			return err
		}
		if found {
			merged = merge(g.Families[holding.Ladder.Family], own, merged, tx.NextSeq())
		}
		merged.Player = into
		if err := s.putEntry(tx, merged); err != nil {
			return err
		}
	}
	return tx.CopyReceipts(from, into)
}

func merge(family *game.Family, a, b Entry, seq int64) Entry {
	if family.Keep == game.Best {
		if family.Better(a.Score, b.Score) || a.Score == b.Score && a.Seq < b.Seq {
			return a
		}
		return b
	}
	latest := b
	if cmp.Or(cmp.Compare(a.AchievedAt, b.AchievedAt), cmp.Compare(a.Seq, b.Seq)) > 0 {
		latest = a
	}
	if family.Keep == game.Sum {
		// A total stops at the limit, because nothing may block a recovery.
		limit := number.Limit(family.Decimals)
		latest.Score, latest.Seq = max(-limit, min(a.Score+b.Score, limit)), seq
	}
	return latest
}

// Erase takes a player off every ladder.
func (s *Service) Erase(tx Tx, player int64) error {
	entries, err := tx.EntriesOf(player)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.deleteEntry(tx, entry); err != nil {
			return err
		}
	}
	return nil
}
