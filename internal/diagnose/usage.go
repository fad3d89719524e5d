package diagnose

var usageChecks []check
