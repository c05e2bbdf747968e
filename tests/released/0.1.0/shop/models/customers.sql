select * from read_csv('customers.csv', names = ['id', 'score', 'country'])
