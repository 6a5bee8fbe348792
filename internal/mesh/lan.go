package mesh

import "time"

func (m *Mesh) searchLAN() {}

func (m *Mesh) searchTime() time.Duration { return 0 }
