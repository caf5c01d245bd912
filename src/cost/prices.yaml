# What AWS bills for each item in a month of 730 hours: on-demand list prices in USD for us-east-1,
# without traffic. A file given to --prices has this shape, and may hold only the items that differ.
as-of: 2026-08
monthly:
  eks-cluster: 73.00
  nat-gateway: 32.85
  load-balancer: 16.43
  classic-load-balancer: 18.25
  public-ipv4: 3.65
  interface-endpoint: 7.30 # for each subnet
  transit-gateway-attachment: 36.50
  # For each gigabyte.
  volume/gp2: 0.10
  volume/gp3: 0.08
  snapshot: 0.05
  logs: 0.03
  # Linux. A type that is not here is reported as unpriced.
  instance/t3.medium: 30.37
  instance/t3.large: 60.74
  instance/t3.xlarge: 121.47
  instance/m5.large: 70.08
  instance/m5.xlarge: 140.16
  instance/m5.2xlarge: 280.32
  instance/m6i.large: 70.08
  instance/m6i.xlarge: 140.16
  instance/m6i.2xlarge: 280.32
  instance/c5.large: 62.05
  instance/c5.xlarge: 124.10
  instance/r5.large: 91.98
  instance/r5.xlarge: 183.96
