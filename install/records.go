package install

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"rigger/digest"
	"rigger/manifest"
	"rigger/surfaces"
)

// changeRecords writes down the outcome: rigger.toml, the lock and the receipt.
func (p *planner) changeRecords() {
	lock, receipt := emptyLock(), emptyLock()
	for _, party := range p.parties {
		switch {
		case party.next != nil:
			lock.Products[party.name], receipt.Products[party.name] = party.records()
		case !party.moving:
			carry(lock, party.name, party.locked)
			carry(receipt, party.name, party.received)
		}
	}
	p.recordRuntime(lock, receipt)
	p.recordFiles(lock, receipt)
	p.recordFolders(lock, receipt)
	if p.Frozen {
		lock = p.Lock
		if created, ok := lock.Files[p.WantedPath()]; ok {
			receipt.Files[p.WantedPath()] = created
		}
	} else if created := p.changeWanted(); created.File || created.Spacing != nil {
		lock.Files[p.WantedPath()], receipt.Files[p.WantedPath()] = created, created
	}
	for top := range topFolders(receipt) {
		if dir, moved := p.moved[top]; moved {
			receipt.Moved[top] = dir
		}
	}
	p.plan.Lock = lock
	if !p.Frozen {
		p.changeRecord(p.lockFile, lock, phaseLock)
	}
	p.changeRecord(p.receiptFile, receipt, phaseReceipt)
}

func emptyLock() *manifest.Lock {
	return &manifest.Lock{Products: map[string]*manifest.Locked{}, Files: map[string]manifest.Created{}, Moved: map[string]string{}}
}

func carry(into *manifest.Lock, name string, record *manifest.Locked) {
	if record != nil {
		into.Products[name] = record
	}
}

func (p *planner) changeRecord(file recordFile, record *manifest.Lock, phase phase) {
	var text []byte
	if len(record.Products) > 0 {
		text = record.Format()
	}
	if bytes.Equal(text, file.data) || file.data != nil && text != nil && digest.File(file.data) == digest.Bytes(text) {
		return
	}
	if text != nil && bytes.Contains(file.data, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	file.place, _ = p.disk.locateShared(file.path)
	p.changeShared(file, text, phase)
}

// records returns a product's part of the lock and of the receipt.
func (p *party) records() (locked, received *manifest.Locked) {
	locked, received = &manifest.Locked{Pin: p.next.Pin}, &manifest.Locked{Pin: p.next.Pin}
	received.Claims = make([]manifest.Claim, 0, len(p.next.Claims)+1)
	same := p.locked != nil && p.locked.Digest == p.next.Digest &&
		slices.Equal(p.locked.Hosts, p.next.Hosts) && slices.Equal(p.locked.RenderedFor, p.next.RenderedFor)
	var differ []*stake
	for _, st := range p.stakes {
		same = same && (st.want == nil) == (st.lock == nil) && (st.want == nil || st.lockHolds())
		if st.spared && st.receipt != nil {
			received.Claims = append(received.Claims, *st.receipt)
		}
		if st.want == nil {
			continue
		}
		received.Claims = append(received.Claims, manifest.Claim{
			Address: st.address(), Hosts: st.want.Hosts, Digest: st.want.Digest, Exec: st.want.Exec, Standing: st.standing,
		})
		// A teammate's checkout may differ from the one that wrote the lock, as
		// when installed files are ignored. That alone is no reason to change it.
		changedHere := st.chosen || st.receipt != nil && st.receipt.Standing != st.standing && st.spot.fate != stay
		if st.lockHolds() && !changedHere && st.lock.Standing != st.standing {
			differ = append(differ, st)
		}
	}
	slices.SortStableFunc(received.Claims, func(a, b manifest.Claim) int { return strings.Compare(a.Path, b.Path) })
	if locked.Claims = received.Claims; differ != nil {
		locked.Claims = slices.Clone(received.Claims)
	}
	for _, st := range differ {
		i, _ := slices.BinarySearchFunc(locked.Claims, st.path, func(c manifest.Claim, path string) int { return strings.Compare(c.Path, path) })
		for innerAddress(locked.Claims[i].Address) != innerAddress(st.spot.Address) {
			i++
		}
		locked.Claims[i].Standing = st.lock.Standing
	}
	if same { // nothing new was made, so the account of how it was made stands
		locked.Renderer, locked.Rigger, locked.Layout = p.locked.Renderer, p.locked.Rigger, p.locked.Layout
		received.Pin = locked.Pin
	}
	return locked, received
}

// lockHolds reports whether the lock already has the content that the stake wants.
func (st *stake) lockHolds() bool {
	return st.lock != nil && (st.lock.Digest == st.want.Digest || st.path == surfaces.RuntimePath)
}

// recordRuntime puts the runtime's digest in the receipt, for all its holders,
// and keeps it out of the lock: it differs from one machine to the next.
func (p *planner) recordRuntime(lock, receipt *manifest.Lock) {
	set := func(record *manifest.Lock, d digest.Digest) (held bool) {
		for name, product := range record.Products {
			i := slices.IndexFunc(product.Claims, func(c manifest.Claim) bool { return c.Path == surfaces.RuntimePath })
			if held = held || i >= 0; i >= 0 && product.Claims[i].Digest != d {
				changed := &manifest.Locked{Pin: product.Pin, Claims: slices.Clone(product.Claims)}
				changed.Claims[i].Digest, record.Products[name] = d, changed
			}
		}
		return held
	}
	if !p.User || !set(lock, "") {
		return
	}
	if receipt.Runtime = p.Receipt.Runtime; p.runtimeDigest != "" && set(receipt, p.runtimeDigest) {
		receipt.Runtime = p.runtimeVersion
	}
}

// inLock and inReceipt report whether a stake will be in that record.
func (st *stake) inLock() bool {
	return st.next != nil && st.want != nil || !st.leaves() && st.lock != nil
}

func (st *stake) inReceipt() bool {
	return st.next != nil && st.want != nil || !st.leaves() && st.receipt != nil
}

// recordFiles notes what rigger has created in each shared file. The lock takes
// this checkout's word only when its claims on the file change.
func (p *planner) recordFiles(lock, receipt *manifest.Lock) {
	note := func(record *manifest.Lock, path string, created manifest.Created) {
		if created.File || len(created.Containers)+len(created.Spacing) > 0 {
			record.Files[path] = created
		}
	}
	for _, doc := range p.documents {
		var stakes []*stake
		for _, s := range doc.spots {
			stakes = append(stakes, s.stakes...)
		}
		changes := slices.ContainsFunc(stakes, func(st *stake) bool { return st.inLock() != (st.lock != nil) || st.chosen })
		for _, st := range stakes {
			locked, received := p.Lock.Files[st.path], p.Receipt.Files[st.path]
			if doc.opened && doc.refusal == nil {
				if received = doc.created; changes {
					locked = doc.created
				}
			}
			if st.inLock() {
				note(lock, st.path, locked)
			}
			if st.inReceipt() {
				note(receipt, st.path, received)
			}
		}
	}
}

// recordFolders notes the folders that rigger has made, and has those pruned that no claim needs any more.
func (p *planner) recordFolders(lock, receipt *manifest.Lock) {
	madeHere := maps.Clone(p.tx.made)
	locked := map[*folder]bool{}
	for _, path := range p.Receipt.Folders {
		madeHere[p.recordedFolder(path)] = true
	}
	for _, path := range p.Lock.Folders {
		locked[p.recordedFolder(path)] = true
	}
	arrived := map[*party]bool{} // with the lock, though some of its files may have been deleted since
	for _, party := range p.parties {
		arrived[party] = slices.ContainsFunc(party.stakes, func(st *stake) bool { return st.receipt == nil && st.spot.cameWithLock() })
	}
	for _, f := range p.foldersOf(func(st *stake) bool { return st.receipt == nil && arrived[st.party] }) {
		madeHere[f] = madeHere[f] || locked[f]
	}
	for _, f := range p.foldersOf(func(st *stake) bool { return st.inLock() && st.lock == nil }) {
		locked[f] = locked[f] || madeHere[f]
	}
	needed := map[*folder]bool{}
	list := func(in func(*stake) bool, made map[*folder]bool) (paths []string) {
		for path, f := range p.foldersOf(in) {
			if made[f] {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		return paths
	}
	lock.Folders, receipt.Folders = list((*stake).inLock, locked), list((*stake).inReceipt, madeHere)
	for _, f := range p.foldersOf(func(st *stake) bool { return st.next != nil && st.want != nil }) {
		needed[f] = true
	}
	for path, f := range p.foldersOf((*stake).leaves) {
		if madeHere[f] && f.exists && !needed[f] {
			p.tx.prune = append(p.tx.prune, path)
		}
	}
}

func (p *planner) recordedFolder(path string) *folder {
	if manifest.CheckPath(path) != nil {
		return nil
	}
	return p.disk.folder(path)
}

// foldersOf returns, by path, the folders on the way to the stakes that pick chooses.
func (p *planner) foldersOf(pick func(*stake) bool) map[string]*folder {
	found := map[string]*folder{}
	for _, party := range p.parties {
		for _, st := range party.stakes {
			if !pick(st) {
				continue
			}
			for dir := p.disk.parentOf(st.path); dir != "" && found[dir] == nil; dir = p.disk.parentOf(dir) {
				found[dir] = p.disk.folder(dir)
			}
		}
	}
	return found
}
