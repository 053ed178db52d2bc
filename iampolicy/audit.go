package iampolicy

import (
	"github.com/gcpcanon/gcpcanon/internal/doc"
)

// LogType is a kind of audit log.
type LogType string

// The audit logs that can be switched on.
const (
	AdminRead LogType = "ADMIN_READ"
	DataWrite LogType = "DATA_WRITE"
	DataRead  LogType = "DATA_READ"
)

// An AuditConfig says which audit logs are on for one service, or for
// "allServices". It is a copy: changing it does not change a policy.
type AuditConfig struct {
	Service string
	Logs    []AuditLog
}

// An AuditLog is one audit log that is on, for all but the exempted members.
type AuditLog struct {
	Type     LogType
	Exempted []Member
}

// AuditConfigs returns the audit configs, sorted by service.
func (p Policy) AuditConfigs() []AuditConfig {
	var configs []AuditConfig
	for _, node := range p.root.Items("auditConfigs") {
		config := AuditConfig{Service: node.Str("service")}
		for _, log := range node.Items("auditLogConfigs") {
			config.Logs = append(config.Logs, AuditLog{LogType(log.Str("logType")), membersIn(log.Items("exemptedMembers"))})
		}
		configs = append(configs, config)
	}
	return configs
}

// WithAuditConfigs returns the policy with exactly these audit configs, and so
// without any unknown fields that the old ones had.
func (p Policy) WithAuditConfigs(configs ...AuditConfig) Policy {
	return p.edit(func(root *doc.Node) {
		root.Get("auditConfigs").DeleteFunc(func(*doc.Node) bool { return true })
		for _, config := range configs {
			node := doc.ObjectOf(doc.Text(config.Service).As("service"))
			for _, log := range config.Logs {
				node.Append("auditLogConfigs", log.node())
			}
			root.Append("auditConfigs", node)
		}
	})
}

func (l AuditLog) node() doc.Node {
	return doc.ObjectOf(doc.ListOf(memberNodes(l.Exempted)...).As("exemptedMembers"), doc.Text(string(l.Type)).As("logType"))
}

// SetAuditLog returns the policy with one audit log of a service switched on,
// for all but exactly the exempted members.
func (p Policy) SetAuditLog(service string, logType LogType, exempted ...Member) Policy {
	wanted, kept := auditKey{service, logType}, memberKeys(exempted)
	return p.edit(func(root *doc.Node) {
		eachAuditLog(root, func(key auditKey, log *doc.Node) {
			if key == wanted {
				log.Get("exemptedMembers").DeleteFunc(func(member *doc.Node) bool { return !kept[memberKey(member.Text)] })
			}
		})
		ensureAuditLog(root, wanted, exempted)
	})
}

// ensureAuditLog switches a log on, and adds the exemptions that it lacks.
func ensureAuditLog(root *doc.Node, wanted auditKey, exempted []Member) {
	var home *doc.Node
	var logs []*doc.Node
	for _, config := range doc.Pointers(root.Items("auditConfigs")) {
		if config.Str("service") != wanted.service {
			continue
		}
		home = config
		for _, log := range doc.Pointers(config.Items("auditLogConfigs")) {
			if auditKeyOf(config, log) == wanted {
				logs = append(logs, log)
			}
		}
	}
	missing := missingFrom(logs, "exemptedMembers", exempted)
	switch log := (AuditLog{wanted.logType, missing}).node(); {
	case len(logs) > 0:
		logs[0].Append("exemptedMembers", memberNodes(missing)...)
	case home != nil:
		home.Append("auditLogConfigs", log)
	default:
		root.Append("auditConfigs", doc.ObjectOf(doc.ListOf(log).As("auditLogConfigs"), doc.Text(wanted.service).As("service")))
	}
}

// RemoveAuditLog returns the policy without one audit log of a service. The
// log stays on if "allServices" or an ancestor's policy has it.
func (p Policy) RemoveAuditLog(service string, logType LogType) Policy {
	return p.edit(func(root *doc.Node) {
		removeAuditLogs(root, func(key auditKey, _ *doc.Node) bool { return key == auditKey{service, logType} })
	})
}

type auditKey struct {
	service string
	logType LogType
}

func auditKeyOf(config, log *doc.Node) auditKey {
	return auditKey{config.Str("service"), LogType(log.Str("logType"))}
}

func eachAuditLog(root *doc.Node, visit func(auditKey, *doc.Node)) {
	for _, config := range doc.Pointers(root.Items("auditConfigs")) {
		for _, log := range doc.Pointers(config.Items("auditLogConfigs")) {
			visit(auditKeyOf(config, log), log)
		}
	}
}

// removeAuditLogs removes logs, and the audit configs that this empties.
func removeAuditLogs(root *doc.Node, drop func(auditKey, *doc.Node) bool) {
	root.Get("auditConfigs").DeleteFunc(func(config *doc.Node) bool {
		logs := config.Get("auditLogConfigs")
		logs.DeleteFunc(func(log *doc.Node) bool { return drop(auditKeyOf(config, log), log) })
		return logs != nil && len(logs.Kids) == 0
	})
}
