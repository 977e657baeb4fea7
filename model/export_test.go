package model

// UsedBytes returns the bytes that all shares hold.
func (p *Pool) UsedBytes() (bytes int64) {
	p.applyChange(func() { bytes = p.usedBytes })
	return bytes
}

// OtherSharesBytes returns the bytes that the other shares of the pool hold.
func (s *Share) OtherSharesBytes() (bytes int64) {
	s.pool.applyChange(func() { bytes = s.pool.usedBytes - s.heldBytes })
	return bytes
}
