# Generated from providers/kubernetes/src/ledger/definition.rs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: stacks.unmoor.dev
spec:
  group: unmoor.dev
  names:
    kind: Stack
    plural: stacks
    singular: stack
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: Stack
      type: string
    - jsonPath: .spec.verdict
      name: Verdict
      type: string
    - jsonPath: .spec.resources
      name: Resources
      type: integer
    - jsonPath: .spec.monthlyCost
      name: Cost
      type: string
    - jsonPath: .spec.since
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A record in unmoor's ledger. Whoever can write it can have AWS resources
          deleted.
        properties:
          spec:
            properties:
              format:
                description: The version of the ledger's format.
                type: integer
              monthlyCost:
                description: What they cost each month.
                type: string
              name:
                description: The stack's name.
                type: string
              piece:
                description: Set if this object only holds a piece of another's record.
                properties:
                  data:
                    type: string
                  of:
                    type: string
                  replaces:
                    type: string
                type: object
              pieces:
                description: The objects that hold the record if it does not, in order.
                items:
                  type: string
                type: array
              record:
                description: The record as JSON, if it fits in one object.
                type: string
              resources:
                description: How many AWS resources it has.
                type: integer
              since:
                description: Since when it has had that verdict.
                type: string
              verdict:
                description: Its most pressing verdict at the last pass.
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
