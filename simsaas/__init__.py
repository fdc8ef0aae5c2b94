"""SimSaaS: the fictional third parties that a world depends on, one subpackage each."""
