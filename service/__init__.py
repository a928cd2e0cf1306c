"""Everything with an effect. Imports run one way: features, then the spine, then workflows."""
