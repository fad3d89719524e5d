package remedy

// DampFlapping is the fix for an HPA that keeps reversing direction: a window that outlasts the dips.
func (p *Planner) DampFlapping() Fix {
	const usual, longest = 900, 3600 // seconds
	const smooth = "smooth the metric. CPU that new pods burn at start-up is a common cause."
	var present int32
	if b := p.HPA.Behavior; b != nil && b.ScaleDown != nil && b.ScaleDown.StabilizationWindowSeconds != nil {
		present = *b.ScaleDown.StabilizationWindowSeconds
	}
	if present >= longest {
		return Advise("The HPA already waits as long as it can before it removes pods, so %s", smooth)
	}
	window := min(longest, max(usual, 2*present))
	fix := Advise("Set behavior.scaleDown.stabilizationWindowSeconds to %d, or %s", window, smooth)
	return p.SetBehavior(fix, Object{"scaleDown": Object{"stabilizationWindowSeconds": window}})
}
