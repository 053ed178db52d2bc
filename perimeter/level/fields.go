package level

import "github.com/gcpcanon/gcpcanon/iampolicy"

// ConditionFields are the parts of a [Condition]. Every field that is set must
// hold, and one that is left empty restricts nothing.
type ConditionFields struct {
	// Ranges are CIDR blocks, such as "203.0.113.0/24", of which one must hold the
	// caller's address. They are text because a document may hold malformed ones.
	Ranges []string `json:"ipSubnetworks"`
	// Networks are VPC networks, from one of which the request must come. Set Ranges
	// or Networks.
	Networks []NetworkSource `json:"vpcNetworkSources"`
	// Members are users and service accounts, of which one must be the caller.
	Members []iampolicy.Member `json:"members"`
	// Regions are ISO 3166-1 alpha-2 codes, such as "GB", of which one must match.
	Regions []string `json:"regions"`
	// RequiredLevels are the full names of other levels, which must all be granted.
	RequiredLevels []string `json:"requiredAccessLevels"`
	// Device is nil for a condition that asks nothing of the device.
	Device *DevicePolicy `json:"devicePolicy"`
	// Negate turns the condition into its opposite. Google documents two meanings
	// for it over several fields, so set only one other field with it.
	Negate bool `json:"negate"`
}

// A NetworkSource is a place in Google Cloud from which a request may come.
type NetworkSource struct {
	Subnetwork Subnetwork `json:"vpcSubnetwork"`
}

// A Subnetwork is a VPC network, or some of its addresses.
type Subnetwork struct {
	// Network is //compute.googleapis.com/projects/ID/global/networks/NAME.
	Network string `json:"network"`
	// Ranges are IPv4 blocks. With none, every address of the network matches.
	Ranges []string `json:"vpcIpSubnetworks"`
}

// A DevicePolicy says what the caller's device must be like. Every field that is
// set must hold, and a list holds if any of its entries does.
type DevicePolicy struct {
	RequireScreenlock    bool           `json:"requireScreenlock"`
	RequireAdminApproval bool           `json:"requireAdminApproval"`
	RequireCorpOwned     bool           `json:"requireCorpOwned"`
	Encryption           []Encryption   `json:"allowedEncryptionStatuses"`
	Management           []Management   `json:"allowedDeviceManagementLevels"`
	Systems              []OSConstraint `json:"osConstraints"`
}

// Encryption says whether a device is encrypted.
type Encryption string

// The encryption statuses.
const (
	EncryptionUnspecified Encryption = "ENCRYPTION_UNSPECIFIED"
	EncryptionUnsupported Encryption = "ENCRYPTION_UNSUPPORTED"
	Unencrypted           Encryption = "UNENCRYPTED"
	Encrypted             Encryption = "ENCRYPTED"
)

// Management says how far the organization manages a device. Google documents no
// ranking, so none of the values includes another.
type Management string

// The management levels.
const (
	ManagementUnspecified Management = "MANAGEMENT_UNSPECIFIED"
	ManagementNone        Management = "NONE"
	ManagementBasic       Management = "BASIC"
	ManagementComplete    Management = "COMPLETE"
)

// An OSConstraint admits some versions of one operating system.
type OSConstraint struct {
	Type OS `json:"osType"`
	// MinimumVersion is MAJOR.MINOR.PATCH, or "" for any version.
	MinimumVersion          string `json:"minimumVersion"`
	RequireVerifiedChromeOS bool   `json:"requireVerifiedChromeOs"`
}

// An OS is an operating system.
type OS string

// The operating systems.
const (
	Mac          OS = "DESKTOP_MAC"
	Windows      OS = "DESKTOP_WINDOWS"
	Linux        OS = "DESKTOP_LINUX"
	ChromeOS     OS = "DESKTOP_CHROME_OS"
	GooglebookOS OS = "GOOGLEBOOK_OS"
	Android      OS = "ANDROID"
	IOS          OS = "IOS"
)
