from p09_approvals.approvals import main

main()
