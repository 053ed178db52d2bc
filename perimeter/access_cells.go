package perimeter

// A cell holds values of one part that every old rule treats alike.
//
// A cell assumes as little as its listing allows. The cell of a group's member is
// in no other group, and the cell of a wildcard is a value that no rule lists. A
// rule never stops a request for having more, so what covers the cell covers all
// that the listing admits.
type cell struct {
	// A grant admits the cell if it has one of anyOf, or all of together in one
	// operation. With one of maybe it might, for the reason in maybeCause.
	anyOf, together, maybe []entry
	maybeCause             string
	// proviso is that of the listing that the cell comes from.
	proviso proviso
	// caveat says why the cell may hold no request. Such a cell counts in a proof,
	// but gives no witness.
	caveat string
	// isRemote marks a caveat that is worth reporting only if there is no witness.
	isRemote bool

	// These matter only together with the cell of another part.
	isTyped   bool      // The caller stands for any user, or any service account.
	isNetwork bool      // The source is a network inside the new perimeter.
	isShutOff bool      // The new side lets no network inside call the service.
	limit     typeLimit // This is the limit of the service, if it has one.

	wording
}

// cellCost is the price of making and using a cell, in steps of the budget.
const cellCost = 20

func (x cell) remote(caveat string) cell {
	if caveat != "" {
		x.caveat = caveat
		x.isRemote = true
	}
	return x
}

// cellsOf returns the cells that a grant admits in a scene.
func (c *coverage) cellsOf(g *grant, s scene, p part) []cell {
	var cells []cell
	for _, l := range g.parts[p] {
		var made []cell
		switch p {
		case identityPart:
			made = c.identityCells(l)
		case sourcePart:
			made = c.sourceCells(l, s.moves[p])
		case targetPart:
			made = c.targetCells(l, s.moves[p])
		default:
			made = c.operationCells(l, s)
		}
		for _, x := range made {
			x.proviso = l.proviso
			cells = append(cells, x)
		}
		if !c.record.Spend(1 + cellCost*len(made)) {
			return nil
		}
	}
	if p == operationPart {
		cells = append(cells, c.combinedCells(g.parts[p], s)...)
	}
	return cells
}
